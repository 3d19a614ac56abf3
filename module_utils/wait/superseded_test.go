package wait

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/types"

	"kubego/module_utils/kube"
)

// testPod describes a pod. Its controller is "Kind name", and a UID is the same as a name.
type testPod struct {
	name, controller, phase, labels, node string
	minute                                int
	terminating                           bool
}

func controllerReference(title string) string {
	kind, name, _ := strings.Cut(title, " ")
	if kind == "" {
		return ""
	}
	apiVersion := "example.com/v1"
	if resource, known := controllerKinds[kind]; known {
		apiVersion = resource.APIVersion()
	}
	return fmt.Sprintf("ownerReferences: [{apiVersion: %s, kind: %s, name: %s, uid: %[3]s, controller: true}], ", apiVersion, kind, name)
}

func (p testPod) object(t *testing.T) *kube.Object {
	metadata := controllerReference(p.controller)
	if p.terminating {
		metadata += "deletionTimestamp: '2025-01-01T01:00:00Z', "
	}
	status := "phase: " + p.phase
	if p.phase == "Ready" {
		status = "phase: Running, " + isReady
	}
	return parse(t, fmt.Sprintf("{apiVersion: v1, kind: Pod, metadata: {%sname: '%s', creationTimestamp: '2025-01-01T00:%02d:00Z', labels: {%s}}, spec: {nodeName: '%s'}, status: {%s}}",
		metadata, p.name, p.minute, p.labels, p.node, status))
}

func TestWhichPodsAreSuperseded(t *testing.T) {
	owner := func(name, metadata, rest string) *kube.Object {
		return parse(t, fmt.Sprintf("{metadata: {%sname: %s}, %s}", metadata, name, rest))
	}
	revision := func(number int) string { return fmt.Sprintf("annotations: {%s: '%d'}, ", revisionAnnotation, number) }
	// The Deployment wants two replicas, and its ReplicaSet web-a has one of the two that it wants.
	rollout := func(revisionOfA, updated int) controllers {
		return controllers{
			"web":   owner("web", revision(2), fmt.Sprintf("spec: {replicas: 2}, status: {updatedReplicas: %d}", updated)),
			"web-a": owner("web-a", revision(revisionOfA)+controllerReference("Deployment web"), "spec: {replicas: 2}, status: {replicas: 1}"),
		}
	}
	replicas := func(name string, have int) controllers {
		return controllers{types.UID(name): owner(name, "", fmt.Sprintf("spec: {replicas: 1}, status: {replicas: %d}", have))}
	}
	job := func(metadata, condition string) controllers {
		return controllers{"run-1": owner("run-1", metadata, "status: {conditions: [{type: "+condition+", status: 'True'}]}")}
	}
	inA := func(phase string, terminating bool) testPod {
		return testPod{controller: "ReplicaSet web-a", labels: "pod-template-hash: a", phase: phase, terminating: terminating}
	}
	inB := testPod{controller: "ReplicaSet web-b", labels: "pod-template-hash: b", phase: "Ready", minute: 1}
	daemon := func(generation int, node, phase string) testPod {
		return testPod{controller: "DaemonSet agent", labels: fmt.Sprintf("pod-template-generation: '%d'", generation), node: node, phase: phase}
	}
	attempt := func(job, phase string, minute int) testPod {
		return testPod{controller: "Job " + job, labels: fmt.Sprintf("job-name: %s, controller-uid: %[1]s", job), phase: phase, minute: minute}
	}
	failedAttempt, orphan := attempt("run-1", "Failed", 0), testPod{labels: "job-name: run-1, controller-uid: earlier", phase: "Failed"}

	for name, c := range map[string]struct {
		// The first pod is decided on.
		pods   []testPod
		owners controllers
		want   podRole
	}{
		"bare, terminating":           {[]testPod{{phase: "Ready", terminating: true}}, nil, superseded},
		"bare, failed":                {[]testPod{{phase: "Failed"}, {phase: "Ready", minute: 1}}, nil, current},
		"an operator's, failed":       {[]testPod{{controller: "Workflow w", phase: "Failed"}, {controller: "Workflow w", phase: "Ready", minute: 1}}, nil, current},
		"its controller is gone":      {[]testPod{inA("Failed", false)}, controllers{"web-a": nil}, superseded},
		"old, rollout complete":       {[]testPod{inA("Running", false), inB}, rollout(1, 2), superseded},
		"old, rollout under way":      {[]testPod{inA("Running", false), inB}, rollout(1, 1), current},
		"old and killed, complete":    {[]testPod{inA("Failed", true), inB}, rollout(1, 2), superseded},
		"old and killed, under way":   {[]testPod{inA("Failed", true), inB}, rollout(1, 1), awaitingReplacement},
		"older pod, after a rollback": {[]testPod{inA("Running", false), inB}, rollout(2, 2), current},
		"old, controller unreadable":  {[]testPod{inA("Running", false), inB}, nil, current},
		"terminating, unreadable":     {[]testPod{inA("Failed", true), inB}, nil, superseded},
		"evicted and replaced":        {[]testPod{inA("Failed", false)}, replicas("web-a", 1), superseded},
		"evicted, not yet replaced":   {[]testPod{inA("Failed", false)}, replicas("web-a", 0), awaitingReplacement},
		"evicted, unreadable":         {[]testPod{inA("Failed", false)}, nil, awaitingReplacement},
		"replaced, unreadable":        {[]testPod{inA("Failed", false), inA("Pending", false)}, nil, superseded},
		"succeeded":                   {[]testPod{inA("Succeeded", false)}, replicas("web-a", 1), current},
		"a ReplicationController's":   {[]testPod{{controller: "ReplicationController rc", phase: "Failed"}}, replicas("rc", 1), superseded},

		"stateful, restarting":  {[]testPod{{name: "db-0", controller: "StatefulSet db", phase: "Failed", terminating: true}}, replicas("db", 1), awaitingReplacement},
		"stateful, scaled away": {[]testPod{{name: "db-1", controller: "StatefulSet db", phase: "Failed", terminating: true}}, replicas("db", 2), superseded},

		"daemon with a successor":     {[]testPod{daemon(9, "a", "Running"), daemon(10, "a", "Ready")}, nil, superseded},
		"daemon that is a successor":  {[]testPod{daemon(10, "a", "Running"), daemon(9, "a", "Ready")}, nil, current},
		"old daemon, alone on a node": {[]testPod{daemon(1, "a", "Running"), daemon(2, "b", "Ready")}, nil, current},
		"failed daemon":               {[]testPod{daemon(1, "a", "Failed"), daemon(1, "b", "Ready")}, nil, awaitingReplacement},

		"attempt, Job backing off":     {[]testPod{failedAttempt, attempt("run-1", "Succeeded", 0)}, job("", "None"), awaitingReplacement},
		"attempt, retried":             {[]testPod{failedAttempt, attempt("run-1", "Running", 1)}, job("", "None"), superseded},
		"attempt, Job complete":        {[]testPod{failedAttempt}, job("", "Complete"), superseded},
		"attempt, Job failed":          {[]testPod{failedAttempt, attempt("run-1", "Succeeded", 1)}, job("", "Failed"), current},
		"attempt, unreadable":          {[]testPod{failedAttempt, attempt("run-1", "Failed", 1)}, nil, current},
		"attempt, retried, unreadable": {[]testPod{failedAttempt, attempt("run-1", "Succeeded", 1)}, nil, superseded},
		"a CronJob's earlier run":      {[]testPod{failedAttempt, attempt("run-2", "Running", 1)}, job(controllerReference("CronJob run"), "Failed"), superseded},
		"a Job with a similar name":    {[]testPod{failedAttempt, attempt("run-2", "Running", 1)}, job("", "Failed"), current},
		"orphan of a recreated Job":    {[]testPod{orphan, attempt("run-1", "Running", 1)}, nil, superseded},
		"orphan":                       {[]testPod{orphan}, nil, current},
	} {
		var pods []*podInfo
		for _, p := range c.pods {
			object := p.object(t)
			pods = append(pods, podInfoOf(object, Workload(object)))
		}
		got := current
		if candidates(pods)[pods[0]] {
			got = podRoleOf(pods[0], pods, c.owners)
		}
		assert.Equal(t, c.want, got, name)
	}
}

func TestPodsOfOneRevisionNeedNoReview(t *testing.T) {
	s := &selection{ref: kube.Pods.Ref("shop", ""), rule: Workload, matches: map[string]*match{}}
	see := func(name, phase string) {
		s.observe(name, testPod{name: name, controller: "ReplicaSet web-a", labels: "pod-template-hash: a", phase: phase}.object(t))
	}
	see("one", "Ready")
	see("two", "Pending")
	assert.False(t, s.needsReview() || s.done())
	see("two", "Ready")
	assert.True(t, s.done())
	see("two", "Failed")
	assert.True(t, s.needsReview())
	assert.False(t, s.done(), "a failed pod is no failure before its controller has been read")
}
