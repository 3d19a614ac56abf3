package wait

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/module_utils/kube"
	"kubego/module_utils/manifest"
)

func parse(t *testing.T, text string) *kube.Object {
	documents, err := manifest.Dictionaries("test", []byte(text))
	require.NoError(t, err)
	return &kube.Object{Object: documents[0]}
}

type verdictCase struct {
	object string
	state  State
	// reason is part of the verdict's.
	reason string
}

func checkVerdicts(t *testing.T, rule Rule, cases []verdictCase) {
	t.Helper()
	for _, c := range cases {
		verdict := rule(parse(t, "{"+c.object+"}"))
		assert.Equal(t, c.state, verdict.State, c.object)
		assert.Contains(t, verdict.Reason, c.reason, c.object)
		assert.Equal(t, c.state == Ready, verdict.Reason == "", c.object)
	}
}

const (
	aPod      = "apiVersion: v1, kind: Pod, spec: {containers: [{name: app}]}, "
	aJob      = "apiVersion: batch/v1, kind: Job, "
	aWidget   = "apiVersion: example.com/v1, kind: Widget, "
	secondGen = "metadata: {generation: 2}, "
	isReady   = "conditions: [{type: Ready, status: 'True'}]"
)

func TestWorkloadVerdicts(t *testing.T) {
	const (
		deployment = "apiVersion: apps/v1, kind: Deployment, spec: {replicas: 3}, "
		daemons    = "apiVersion: apps/v1, kind: DaemonSet, "
		stateful   = "apiVersion: apps/v1, kind: StatefulSet, "
		controller = "apiVersion: v1, kind: ReplicationController, spec: {replicas: 2}, "
		replicas   = "apiVersion: apps/v1, kind: ReplicaSet, spec: {replicas: 2}, "
		operator   = "apiVersion: config.openshift.io/v1, kind: ClusterOperator, "
		appReady   = "containerStatuses: [{name: app, ready: true}], "
	)
	cases := []verdictCase{
		{deployment + "status: {replicas: 3, updatedReplicas: 3, availableReplicas: 3}", Ready, ""},
		{deployment + "status: {replicas: 3, updatedReplicas: 3, availableReplicas: 1}", Pending, "1 of 3 replicas available"},
		{deployment + "status: {replicas: 4, updatedReplicas: 1, availableReplicas: 3}", Pending, "1 of 3 replicas updated"},
		{deployment + "status: {replicas: 4, updatedReplicas: 4, availableReplicas: 4}", Pending, "4 replicas left"},
		{deployment + secondGen + "status: {observedGeneration: 1, replicas: 3, updatedReplicas: 3, availableReplicas: 3}", Pending, "has not seen"},
		{deployment + "status: {conditions: [{type: Progressing, status: 'False', reason: ProgressDeadlineExceeded}]}", Pending, "0 of 3"},
		{"apiVersion: apps/v1, kind: Deployment, spec: {replicas: 3, paused: true}", Ready, ""},

		{daemons + "status: {desiredNumberScheduled: 2, updatedNumberScheduled: 2, numberAvailable: 2}", Ready, ""},
		{daemons + "status: {desiredNumberScheduled: 2, updatedNumberScheduled: 1, numberAvailable: 2}", Pending, "1 of 2 pods updated"},
		{daemons + "status: {desiredNumberScheduled: 2, updatedNumberScheduled: 2, numberAvailable: 1}", Pending, "1 of 2 pods available"},
		{daemons + "spec: {updateStrategy: {type: OnDelete}}, status: {desiredNumberScheduled: 2, numberAvailable: 2}", Ready, ""},
		{daemons + secondGen + "status: {}", Pending, "has not seen"},

		{stateful + "spec: {replicas: 0}, status: {replicas: 1}", Pending, "1 replicas left"},
		{stateful + "spec: {replicas: 2}, status: {replicas: 2, readyReplicas: 1, updatedReplicas: 2}", Pending, "1 of 2 replicas ready"},
		{stateful + "spec: {replicas: 2}, status: {replicas: 2, readyReplicas: 2, updatedReplicas: 1}", Pending, "1 of 2 replicas updated"},
		{stateful + "spec: {replicas: 2, updateStrategy: {rollingUpdate: {partition: 1}}}, status: {replicas: 2, readyReplicas: 2, updatedReplicas: 1}", Ready, ""},
		{stateful + "spec: {replicas: 2, updateStrategy: {type: OnDelete}}, status: {replicas: 2, readyReplicas: 2}", Ready, ""},

		{controller + "status: {replicas: 2, readyReplicas: 2}", Ready, ""},
		{controller + "status: {replicas: 2, readyReplicas: 1}", Pending, "1 of 2 replicas ready"},
		{controller + "status: {replicas: 3, readyReplicas: 3}", Pending, "3 replicas left"},
		{controller + secondGen + "status: {observedGeneration: 1, replicas: 2, readyReplicas: 2}", Pending, "has not seen"},
		{replicas + "status: {replicas: 2, readyReplicas: 2, availableReplicas: 2, fullyLabeledReplicas: 2}", Ready, ""},
		{replicas + "status: {replicas: 2, readyReplicas: 1, availableReplicas: 1, fullyLabeledReplicas: 2}", Pending, "1"},

		{aPod + "status: {phase: Running, " + appReady + isReady + "}", Ready, ""},
		{aPod + "status: {phase: Pending}", Pending, "0 of 1 containers ready"},
		{aPod + "status: {phase: Running, containerStatuses: [{state: {waiting: {reason: CrashLoopBackOff}}}]}", Pending, "0 of 1 containers ready"},
		{aPod + "status: {" + appReady + "conditions: [{type: Ready, status: 'False', reason: ReadinessGatesNotReady}]}", Pending, "ReadinessGatesNotReady"},
		{aPod + secondGen + "status: {observedGeneration: 1, " + appReady + isReady + "}", Pending, "has not seen"},
		{aPod + "status: {phase: Succeeded, conditions: [{type: Ready, status: 'False', reason: PodCompleted}]}", Ready, ""},
		{aPod + "status: {phase: Failed, reason: Evicted}", Failed, "the pod failed: Evicted"},

		{aJob + "status: {conditions: [{type: Complete, status: 'True'}]}", Ready, ""},
		{aJob + "status: {active: 1, failed: 1, startTime: now}", Pending, "0 of 1 completions, 1 active, 1 failed"},
		{aJob + "spec: {suspend: true}, status: {conditions: [{type: Suspended, status: 'True'}]}", Ready, ""},
		{aJob + "spec: {suspend: false}, status: {conditions: [{type: Suspended, status: 'True'}]}", Pending, "0 of 1 completions"},
		{aJob + "status: {conditions: [{type: Failed, status: 'True', reason: DeadlineExceeded}]}", Failed, "DeadlineExceeded"},

		{operator + "status: {conditions: [{type: Available, status: 'True'}, {type: Degraded, status: 'False'}]}", Ready, ""},
		{operator + "status: {conditions: [{type: Available, status: 'True'}, {type: Progressing, status: 'True'}]}", Pending, "it is Progressing"},
		{operator + "status: {conditions: [{type: Available, status: 'True'}, {type: Degraded, status: 'True'}]}", Pending, "it is Degraded"},
		{operator + "status: {}", Pending, "no condition Available"},
	}
	checkVerdicts(t, Workload, cases)
	checkVerdicts(t, Everything, cases)
}

func TestVerdictsOfStrategyAll(t *testing.T) {
	const (
		balancer  = "apiVersion: v1, kind: Service, spec: {type: LoadBalancer}, "
		ingress   = "apiVersion: networking.k8s.io/v1, kind: Ingress, "
		token     = "apiVersion: v1, kind: Secret, type: kubernetes.io/service-account-token, "
		crd       = "apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, "
		api       = "apiVersion: apiregistration.k8s.io/v1, kind: APIService, "
		addressed = "status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}"
	)
	cases := []verdictCase{
		{"apiVersion: v1, kind: PersistentVolumeClaim, status: {phase: Bound}", Ready, ""},
		{"apiVersion: v1, kind: PersistentVolumeClaim, status: {phase: Pending}", Pending, "not bound"},
		{"apiVersion: v1, kind: Service, spec: {type: ClusterIP}", Ready, ""},
		{balancer + addressed, Ready, ""},
		{balancer + "status: {}", Pending, "no load balancer address"},
		{ingress + addressed, Ready, ""},
		{ingress + "status: {}", Pending, "no load balancer address"},
		{"apiVersion: v1, kind: Secret", Ready, ""},
		{token + "data: {token: dA==}", Ready, ""},
		{token + "data: {}", Pending, "token has not been filled in"},
		{crd + "status: {conditions: [{type: Established, status: 'True'}]}", Ready, ""},
		{crd + "status: {conditions: [{type: Established, status: 'False'}]}", Pending, "Established is False"},
		{api + "status: {conditions: [{type: Available, status: 'True'}]}", Ready, ""},
		{api + "status: {conditions: [{type: Available, status: 'False', reason: MissingEndpoints}]}", Pending, "MissingEndpoints"},
		{"apiVersion: example.com/v1, kind: Deployment, spec: {replicas: 3}", Ready, ""},
		{aWidget + "status: {conditions: [{type: Stalled, status: 'True', message: bad values}]}", Pending, "bad values"},
		{aWidget + secondGen + "status: {observedGeneration: 1}", Pending, "InProgress"},
		{aWidget + secondGen + "status: {observedGeneration: '1'}", Pending, "InProgress"},
		{aWidget + secondGen + "status: {observedGeneration: '2'}", Ready, ""},
		{aWidget + secondGen + "status: {observedGeneration: 5b8f7c}", Ready, ""},
		{aWidget + secondGen + "status: {observedGeneration: '587766'}", Ready, ""},
	}
	checkVerdicts(t, Everything, cases)
	for _, c := range cases {
		checkVerdicts(t, Workload, []verdictCase{{c.object, Ready, ""}})
	}
}

func TestConditionVerdicts(t *testing.T) {
	checkVerdicts(t, allOf([]Rule{Condition{Type: "Ready", Status: "True"}.rule}), []verdictCase{
		{secondGen + "status: {" + isReady + "}", Ready, ""},
		{secondGen + "status: {observedGeneration: '2', " + isReady + "}", Ready, ""},
		{secondGen + "status: {observedGeneration: '1', " + isReady + "}", Pending, "has not seen"},
		{secondGen + "status: {conditions: [{type: Ready, status: 'True', observedGeneration: 1}]}", Pending, "has not seen"},
		{secondGen + "status: {conditions: [{type: Ready, status: 'True', observedGeneration: '1'}]}", Pending, "has not seen"},
		{secondGen + "status: {conditions: [{type: Ready, status: 'True', observedGeneration: 0}]}", Ready, ""},
		{"status: {conditions: [{type: Ready, status: Unknown}]}", Pending, "is Unknown"},
		{aPod + "status: {phase: Failed}", Failed, "the pod failed"},
	})
	checkVerdicts(t, allOf([]Rule{Condition{Type: "Failed", Status: "True", Reason: "DeadlineExceeded"}.rule}), []verdictCase{
		{aJob + "status: {conditions: [{type: Failed, status: 'True', reason: DeadlineExceeded}]}", Ready, ""},
		{aJob + "status: {conditions: [{type: Failed, status: 'True', reason: BackoffLimitExceeded}]}", Failed, "BackoffLimitExceeded"},
	})
}

func TestFieldVerdicts(t *testing.T) {
	for _, c := range []struct {
		field Field
		verdictCase
	}{
		{Field{JSONPath: ".status.ip"}, verdictCase{"status: {ip: a}", Ready, ""}},
		{Field{JSONPath: ".status.ips"}, verdictCase{"status: {ips: []}", Pending, "the wait is for a value"}},
		{Field{JSONPath: "status.ip"}, verdictCase{"status: {}", Pending, "is not set"}},
		{Field{JSONPath: ".status.ip"}, verdictCase{secondGen + "status: {observedGeneration: 1, ip: a}", Pending, "has not seen"}},
		{Field{JSONPath: ".spec.up", Equals: new("True")}, verdictCase{"spec: {up: true}", Ready, ""}},
		{Field{JSONPath: ".spec.all[*]", Matches: new("^a")}, verdictCase{"spec: {all: [ab, ba]}", Pending, `is "ba"`}},
		{Field{JSONPath: ".data.key", Equals: new("a")}, verdictCase{"kind: Secret, data: {key: b}", Pending, "does not have the value asked for"}},
	} {
		test, err := c.field.compile()
		require.NoError(t, err)
		checkVerdicts(t, test.rule, []verdictCase{c.verdictCase})
	}
}

// The waiter has no client here, so a request would panic.
func TestGenerationCountsOnlyWithAStatusSubresource(t *testing.T) {
	const behind = "status: {observedGeneration: 1, " + isReady + "}"
	discovered := kube.Resource{Group: "example.com", Verbs: []string{"get"}}
	withStatus := kube.Resource{Group: "example.com", Verbs: []string{"get"}, Subresources: []string{"status"}}
	undiscovered := kube.Resource{Group: "example.com"}
	for _, c := range []struct {
		resource kube.Resource
		verdictCase
	}{
		{discovered, verdictCase{aWidget + secondGen + behind, Ready, ""}},
		{discovered, verdictCase{aWidget + secondGen + "status: {observedGeneration: 1, conditions: [{type: Ready, status: 'False'}]}", Pending, "InProgress"}},
		{withStatus, verdictCase{aWidget + secondGen + behind, Pending, "generation"}},
		{kube.Pods, verdictCase{aPod + secondGen + behind, Pending, "has not seen"}},
		{undiscovered, verdictCase{aWidget + "metadata: {generation: 2, managedFields: [{subresource: status}]}, " + behind, Pending, "generation"}},
		{undiscovered, verdictCase{aWidget + "metadata: {generation: 1}, " + behind, Ready, ""}},
	} {
		checkVerdicts(t, (&Waiter{}).forResource(t.Context(), c.resource, Everything), []verdictCase{c.verdictCase})
	}
}

func TestFiveHundredPodsMakeOneLine(t *testing.T) {
	pods := make([]*kube.Object, 500)
	for i := range pods {
		pods[i] = parse(t, `{metadata: {name: web}, spec: {containers: [{name: app, image: shop}]},
status: {containerStatuses: [{name: app, state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {exitCode: 2, message: private}}}]}}`)
	}
	summary := Summary([]Diagnostic{{title: "Deployment shop/web", Reason: "0 of 500 replicas available", Pods: troublesOf(pods)}})
	assert.Equal(t, []string{
		"Deployment shop/web: 0 of 500 replicas available",
		"  pod web and 499 more: container app (image shop): CrashLoopBackOff, exit code 2",
	}, strings.Split(summary, "\n"))
}
