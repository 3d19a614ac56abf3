package wait

import "kubego/module_utils/kube"

var workloadRules = map[string]func(fields) Verdict{
	"Deployment.apps":                     observed(deployment),
	"DaemonSet.apps":                      observed(daemonSet),
	"StatefulSet.apps":                    observed(statefulSet),
	"ReplicaSet.apps":                     observed(replicaSet),
	"ReplicationController":               observed(replicaSet),
	"Pod":                                 pod,
	"Job.batch":                           job,
	"ClusterOperator.config.openshift.io": clusterOperator,
}

// Workload is the default rule: it knows the kinds that run pods, and takes any other as ready.
func Workload(object *kube.Object) Verdict {
	if rule := workloadRules[groupKind(object)]; rule != nil {
		return rule(object.Object)
	}
	return ready
}

func groupKind(object *kube.Object) string { return object.GroupVersionKind().GroupKind().String() }

func observed(rule func(fields) Verdict) func(fields) Verdict {
	return func(n fields) Verdict {
		if n.number("status.observedGeneration") < n.number("metadata.generation") {
			return unobserved
		}
		return rule(n)
	}
}

// A Deployment is ready when all replicas are of the new revision and available, and no other is left.
// A paused one rolls nothing out, so it is ready once its controller has seen that.
func deployment(n fields) Verdict {
	want, updated := n.number("spec.replicas"), n.number("status.updatedReplicas")
	available, old := n.number("status.availableReplicas"), n.number("status.replicas")-updated
	switch {
	case n.isTrue("spec.paused"):
		return ready
	case old > 0:
		return pending("%d of %d replicas updated, %d of an older revision left, %d available in all", updated, want, old, available)
	case available < want || updated < want:
		return pending("%d of %d replicas available", available, want)
	case updated > want:
		return pending("%d replicas left, of which %d are wanted", updated, want)
	}
	return ready
}

// A DaemonSet is ready when every node that should have a pod has a ready one of the new revision.
func daemonSet(n fields) Verdict {
	want := n.number("status.desiredNumberScheduled")
	if updated := n.number("status.updatedNumberScheduled"); updated < want && n.text("spec.updateStrategy.type") != "OnDelete" {
		return pending("%d of %d pods updated", updated, want)
	}
	if available := n.number("status.numberAvailable"); available < want {
		return pending("%d of %d pods available", available, want)
	}
	return ready
}

// A StatefulSet is ready when it has just the replicas asked for, all ready, and those that its
// strategy updates by itself are updated.
func statefulSet(n fields) Verdict {
	if verdict := replicaSet(n); verdict.State != Ready {
		return verdict
	}
	toUpdate := n.number("spec.replicas") - n.number("spec.updateStrategy.rollingUpdate.partition")
	if updated := n.number("status.updatedReplicas"); updated < toUpdate && n.text("spec.updateStrategy.type") != "OnDelete" {
		return pending("%d of %d replicas updated", updated, toUpdate)
	}
	return ready
}

// A ReplicaSet or ReplicationController is ready when it has just the replicas asked for, all ready.
func replicaSet(n fields) Verdict {
	want := n.number("spec.replicas")
	if have := n.number("status.replicas"); have > want {
		return pending("%d replicas left, of which %d are wanted", have, want)
	}
	if isReady := n.number("status.readyReplicas"); isReady < want {
		return pending("%d of %d replicas ready", isReady, want)
	}
	return ready
}

// A Pod is ready when it has completed, or its Ready condition holds. That covers sidecars and readiness gates.
func pod(n fields) Verdict {
	switch n.text("status.phase") {
	case "Succeeded":
		return ready
	case "Failed":
		return Verdict{Failed, joinWords(": ", "the pod failed", n.text("status.reason"), n.text("status.message"))}
	}
	if n.stale() {
		return unobserved
	}
	if n.holds("Ready") {
		return ready
	}
	want, isReady := len(n.list("spec.containers")), 0
	for _, status := range n.list("status.containerStatuses") {
		if status.isTrue("ready") {
			isReady++
		}
	}
	if isReady < want {
		return pending("%d of %d containers ready", isReady, want)
	}
	return pending("%s", joinWords(": ", "its Ready condition does not hold", n.condition("Ready").why()))
}

// A Job is ready when it has completed, or is suspended as asked.
func job(n fields) Verdict {
	switch {
	case n.holds("Failed"):
		return Verdict{Failed, "the Job failed: " + n.condition("Failed").why()}
	case n.holds("Complete"), n.isTrue("spec.suspend") && n.holds("Suspended"):
		return ready
	}
	return pending("%d of %d completions, %d active, %d failed",
		n.number("status.succeeded"), max(1, n.number("spec.completions")), n.number("status.active"), n.number("status.failed"))
}

// A ClusterOperator is ready when it is available, and neither degraded nor progressing.
func clusterOperator(n fields) Verdict {
	for _, kind := range []string{"Degraded", "Progressing"} {
		if n.holds(kind) {
			return pending("%s", joinWords(": ", "it is "+kind, n.condition(kind).why()))
		}
	}
	return Condition{Type: "Available", Status: "True"}.evaluate(n)
}
