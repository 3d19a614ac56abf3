package wait

import (
	"github.com/fluxcd/cli-utils/pkg/kstatus/status"

	"kubego/module_utils/kube"
)

var otherRules = map[string]func(node) Verdict{
	"PersistentVolumeClaim":     claim,
	"Service":                   service,
	"Ingress.networking.k8s.io": addressed,
	"Secret":                    secret,
	"CustomResourceDefinition.apiextensions.k8s.io": Condition{Type: "Established", Status: "True"}.judge,
	"APIService.apiregistration.k8s.io":             Condition{Type: "Available", Status: "True"}.judge,
}

// Everything is the rule of wait_strategy: all. Our own rules come first, because kstatus takes a
// failed Pod, a merely started Job and a LoadBalancer with no address for ready.
func Everything(object *kube.Object) Verdict {
	for _, rules := range []map[string]func(node) Verdict{workloadRules, otherRules} {
		if rule := rules[groupKind(object)]; rule != nil {
			return rule(object.Object)
		}
	}
	result, err := status.Compute(object)
	if err != nil {
		return pending("its status cannot be read: %v", err)
	}
	if result.Status == status.CurrentStatus {
		return ready
	}
	return pending("%s", joinWords(": ", "its status is "+result.Status.String(), result.Message))
}

func claim(n node) Verdict {
	if phase := n.text("status.phase"); phase != "Bound" {
		return pending("the claim is %s, not bound to a volume", phase)
	}
	return ready
}

func service(n node) Verdict {
	if n.text("spec.type") == "LoadBalancer" {
		return addressed(n)
	}
	return ready
}

func addressed(n node) Verdict {
	if len(n.list("status.loadBalancer.ingress")) == 0 {
		return pending("it has no load balancer address")
	}
	return ready
}

func secret(n node) Verdict {
	if n.text("type") == "kubernetes.io/service-account-token" && n.text("data.token") == "" {
		return pending("its token has not been filled in")
	}
	return ready
}
