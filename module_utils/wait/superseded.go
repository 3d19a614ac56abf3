package wait

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"kubego/module_utils/kube"
)

// podRole is the part that a pod plays in a wait by selector.
type podRole int

const (
	// current pods are judged by the wait's rule.
	current podRole = iota
	// awaitingReplacement pods have ended or are terminating, and hold the wait until their controller has made another.
	awaitingReplacement
	// superseded pods are left out of the wait and of its result.
	superseded
)

const revisionAnnotation = "deployment.kubernetes.io/revision"

// podInfo is what podRoleOf needs of a pod.
type podInfo struct {
	name, namespace, node string
	created               time.Time
	// controller is nil unless it is of a kind in controllerKinds.
	controller *metav1.OwnerReference
	// ended means that it will not run again, and does not satisfy the wait.
	terminating, ended bool
	// workload and revision are set for the kinds that run two revisions side by side.
	workload, revision string
	// These are from the labels and annotations of a Job's pod, which keeps them when orphaned.
	jobName, jobUID, completionIndex string
}

func podInfoOf(object *kube.Object, verdict Verdict) *podInfo {
	n, labels := fields(object.Object), object.GetLabels()
	p := &podInfo{
		name: object.GetName(), namespace: object.GetNamespace(), node: n.text("spec.nodeName"), created: object.GetCreationTimestamp().Time,
		controller: knownController(object), terminating: object.GetDeletionTimestamp() != nil,
		jobName: labels["job-name"], jobUID: labels["controller-uid"], completionIndex: object.GetAnnotations()["batch.kubernetes.io/job-completion-index"],
	}
	// A pod that should run for ever has "succeeded" if it stopped cleanly when it was evicted.
	phase, shouldRun := n.text("status.phase"), p.controller != nil && p.controller.Kind != "Job"
	p.ended = verdict.State != Ready && (phase == "Failed" || phase == "Succeeded" && shouldRun)
	switch {
	case p.controlledBy("ReplicaSet") && labels["pod-template-hash"] != "":
		p.revision = labels["pod-template-hash"]
		p.workload = p.namespace + "/" + strings.TrimSuffix(p.controller.Name, p.revision)
	case p.controlledBy("DaemonSet"):
		p.workload, p.revision = string(p.controller.UID), labels["pod-template-generation"]
	}
	return p
}

func (p *podInfo) controlledBy(kind string) bool {
	return p.controller != nil && p.controller.Kind == kind
}

func (p *podInfo) live() bool { return !p.terminating && !p.ended }

// candidates returns the pods that may be superseded. For the others nothing more need be read.
func candidates(pods []*podInfo) map[*podInfo]bool {
	revisions, mixed := map[string]string{}, map[string]bool{}
	for _, p := range pods {
		if p.workload == "" || !p.live() {
			continue
		}
		if other, seen := revisions[p.workload]; seen && other != p.revision {
			mixed[p.workload] = true
		}
		revisions[p.workload] = p.revision
	}
	found := map[*podInfo]bool{}
	for _, p := range pods {
		if p.terminating || p.ended && (p.controller != nil || p.jobName != "") || mixed[p.workload] {
			found[p] = true
		}
	}
	return found
}

// controllers has the pods' controllers, and the Deployments of those that are ReplicaSets. One that is
// gone is nil, and one that the user may not read is missing.
type controllers map[types.UID]*kube.Object

// podRoleOf decides on one of the candidates among the pods that match.
func podRoleOf(p *podInfo, pods []*podInfo, owners controllers) podRole {
	var owner *kube.Object
	readable := false
	if p.controller != nil {
		owner, readable = owners[p.controller.UID]
	}
	switch {
	case readable && (owner == nil || owner.GetDeletionTimestamp() != nil), p.ended && hasLaterRun(p, pods, owner):
		return superseded
	case p.controller == nil && p.terminating:
		return superseded
	case p.controller == nil:
		return current
	case p.controlledBy("Job"):
		return jobPodRole(p, pods, owner)
	case isReplaced(p, pods, owner, owners):
		return superseded
	case p.live():
		return current
	}
	return awaitingReplacement
}

// jobPodRole takes nil for a Job that the user may not read.
func jobPodRole(p *podInfo, pods []*podInfo, job *kube.Object) podRole {
	retried := hasSibling(p, pods, func(other *podInfo) bool {
		return other.completionIndex == p.completionIndex && other.created.After(p.created)
	})
	switch {
	case job != nil && fields(job.Object).holds("Failed"):
		return current
	case retried, job != nil && fields(job.Object).holds("Complete"):
		return superseded
	case job == nil:
		return current
	}
	return awaitingReplacement
}

// A CronJob names each Job after itself and the minute of the run.
var cronJobRun = regexp.MustCompile(`-\d+$`)

// hasLaterRun reports whether the pod's Job was created anew, or its CronJob has started another.
func hasLaterRun(p *podInfo, pods []*podInfo, job *kube.Object) bool {
	cronJob := ""
	if job != nil {
		if controller := metav1.GetControllerOfNoCopy(job); controller != nil && controller.Kind == "CronJob" {
			cronJob = controller.Name
		}
	}
	return p.jobName != "" && slices.ContainsFunc(pods, func(other *podInfo) bool {
		later := other.namespace == p.namespace && other.jobUID != p.jobUID && other.created.After(p.created)
		return later && (other.jobName == p.jobName || cronJob != "" && cronJobRun.ReplaceAllString(other.jobName, "") == cronJob)
	})
}

// isReplaced reports whether the pod's workload has all the pods that it wants without this one.
// It takes nil for a controller that the user may not read.
func isReplaced(p *podInfo, pods []*podInfo, owner *kube.Object, owners controllers) bool {
	switch {
	case p.controlledBy("DaemonSet"):
		return hasSibling(p, pods, func(other *podInfo) bool {
			return other.node == p.node && (!p.live() || integer(other.revision) > integer(p.revision))
		})
	case p.controlledBy("StatefulSet"):
		// Its successor takes its name, so only a pod that was scaled away is ever superseded.
		return owner != nil && integer(strings.TrimPrefix(p.name, owner.GetName()+"-")) >=
			fields(owner.Object).number("spec.ordinals.start")+fields(owner.Object).number("spec.replicas")
	case owner == nil:
		return p.terminating || p.ended && hasSibling(p, pods, func(other *podInfo) bool { return !other.created.Before(p.created) })
	}
	if controller := knownController(owner); controller != nil && owners[controller.UID] != nil {
		deployment := owners[controller.UID]
		old := integer(owner.GetAnnotations()[revisionAnnotation]) < integer(deployment.GetAnnotations()[revisionAnnotation])
		if old && hasAll(deployment, "status.updatedReplicas") {
			return true
		}
		// A rollout scales the old ReplicaSet down before the new one has made its pods.
		if p.terminating && !hasAll(deployment, "status.updatedReplicas") {
			return false
		}
	}
	return !p.live() && hasAll(owner, "status.replicas")
}

// hasAll compares spec.replicas with a count in the status, which leaves out ended and terminating pods.
func hasAll(workload *kube.Object, count string) bool {
	n := fields(workload.Object)
	return !n.stale() && n.number(count) >= n.number("spec.replicas")
}

// hasSibling looks among the live pods of the same controller.
func hasSibling(p *podInfo, pods []*podInfo, fits func(*podInfo) bool) bool {
	return slices.ContainsFunc(pods, func(other *podInfo) bool {
		return other != p && other.live() && other.controller != nil && other.controller.UID == p.controller.UID && fits(other)
	})
}

func integer(text string) int64 {
	number, _ := strconv.ParseInt(text, 10, 64)
	return number
}
