package wait

import (
	"github.com/fluxcd/cli-utils/pkg/kstatus/status"

	"kubego/internal/nested"
	"kubego/module_utils/kube"
)

var otherRules = map[string]func(fields) Verdict{
	"PersistentVolumeClaim":     claim,
	"Service":                   service,
	"Ingress.networking.k8s.io": addressed,
	// kstatus also waits out minReadySeconds.
	"ReplicaSet.apps": byKstatus,
	"Secret":          secret,
	"CustomResourceDefinition.apiextensions.k8s.io": Condition{Type: "Established", Status: "True"}.evaluate,
	"APIService.apiregistration.k8s.io":             Condition{Type: "Available", Status: "True"}.evaluate,
}

// Everything is the rule of wait_strategy: all. Our own rules come first, because kstatus takes a
// failed Pod, a merely started Job and a LoadBalancer with no address for ready.
func Everything(object *kube.Object) Verdict {
	for _, rules := range []map[string]func(fields) Verdict{otherRules, workloadRules} {
		if rule := rules[groupKind(object)]; rule != nil {
			return rule(object.Object)
		}
	}
	return byKstatus(object.Object)
}

func byKstatus(n fields) Verdict {
	// kstatus cannot read an observedGeneration that is text, and takes one that is a hash for out of date.
	object := nested.Without(n, "status", "observedGeneration")
	if observed, reported := n.generation("status.observedGeneration"); reported {
		object = nested.With(object, min(observed, n.number("metadata.generation")), "status", "observedGeneration")
	}
	result, err := status.Compute(&kube.Object{Object: object})
	if err != nil {
		return pending("its status cannot be read: %v", err)
	}
	if result.Status == status.CurrentStatus {
		return ready
	}
	return pending("%s", joinWords(": ", "its status is "+result.Status.String(), result.Message))
}

func claim(n fields) Verdict {
	if phase := n.text("status.phase"); phase != "Bound" {
		return pending("the claim is %s, not bound to a volume", phase)
	}
	return ready
}

func service(n fields) Verdict {
	if n.text("spec.type") == "LoadBalancer" {
		return addressed(n)
	}
	return ready
}

func addressed(n fields) Verdict {
	if len(n.list("status.loadBalancer.ingress")) == 0 {
		return pending("it has no load balancer address")
	}
	return ready
}

func secret(n fields) Verdict {
	if n.text("type") == "kubernetes.io/service-account-token" && n.text("data.token") == "" {
		return pending("its token has not been filled in")
	}
	return ready
}
