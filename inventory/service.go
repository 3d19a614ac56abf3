package inventory

import "k8s.io/apimachinery/pkg/util/intstr"

type service struct {
	Metadata *metadata `json:"metadata"`
	Spec     struct {
		Type  string `json:"type"`
		Ports []struct {
			Name       *string            `json:"name"`
			Port       int                `json:"port"`
			Protocol   string             `json:"protocol"`
			TargetPort intstr.IntOrString `json:"targetPort"`
			NodePort   *int               `json:"nodePort"`
		} `json:"ports"`
		Selector              map[string]string `json:"selector"`
		ClusterIP             string            `json:"clusterIP"`
		ExternalIPs           []string          `json:"externalIPs"`
		ExternalName          string            `json:"externalName"`
		ExternalTrafficPolicy string            `json:"externalTrafficPolicy"`
		HealthCheckNodePort   int               `json:"healthCheckNodePort"`
		LoadBalancerIP        string            `json:"loadBalancerIP"`
	} `json:"spec"`
	Status struct {
		LoadBalancer struct {
			Ingress []struct {
				Hostname string `json:"hostname"`
				IP       string `json:"ip"`
			} `json:"ingress"`
		} `json:"loadBalancer"`
	} `json:"status"`
}

func (s service) hosts() []*host {
	h := s.Metadata.newHost(s.Metadata.Name, "service", "")
	// Ports and external IPs need not be marked unsafe: the server allows no braces in them.
	h.vars["type"], h.vars["ports"] = literal(s.Spec.Type), s.Spec.Ports
	if s.Spec.Ports == nil {
		h.vars["ports"] = []any{}
	}
	if len(s.Spec.ExternalIPs) > 0 {
		h.vars["external_ips"] = s.Spec.ExternalIPs
	}
	if len(s.Spec.Selector) > 0 {
		h.vars["selector"] = literals(s.Spec.Selector)
	}
	if s.Spec.HealthCheckNodePort != 0 {
		h.vars["health_check_node_port"] = s.Spec.HealthCheckNodePort
	}
	h.vars.optional("cluster_ip", s.Spec.ClusterIP)
	h.vars.optional("external_name", s.Spec.ExternalName)
	h.vars.optional("external_traffic_policy", s.Spec.ExternalTrafficPolicy)
	h.vars.optional("load_balancer_ip", s.Spec.LoadBalancerIP)
	var addresses []vars
	for _, ingress := range s.Status.LoadBalancer.Ingress {
		addresses = append(addresses, vars{"hostname": literal(ingress.Hostname), "ip": literal(ingress.IP)})
	}
	if addresses != nil {
		h.vars["load_balancer"] = addresses
	}
	return []*host{h}
}

type route struct {
	Metadata *metadata `json:"metadata"`
	Spec     struct {
		Host string `json:"host"`
		Path string `json:"path"`
		Port *struct {
			TargetPort any `json:"targetPort"`
		} `json:"port"`
	} `json:"spec"`
}

func (r route) hosts() []*host {
	h := r.Metadata.newHost(r.Metadata.Name, "route", "")
	h.vars.optional("host", r.Spec.Host)
	h.vars.optional("path", r.Spec.Path)
	if r.Spec.Port != nil {
		switch target := r.Spec.Port.TargetPort.(type) {
		case string:
			h.vars["port"] = vars{"targetPort": literal(target)}
		case int64:
			h.vars["port"] = vars{"targetPort": target}
		}
	}
	return []*host{h}
}
