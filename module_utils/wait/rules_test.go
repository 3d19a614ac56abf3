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
	documents, err := manifest.Parse("test", []byte(text))
	require.NoError(t, err)
	return documents[0].Unstructured
}

func TestRules(t *testing.T) {
	const (
		deployment = "apiVersion: apps/v1, kind: Deployment, spec: {replicas: 3}, "
		daemons    = "apiVersion: apps/v1, kind: DaemonSet, "
		stateful   = "apiVersion: apps/v1, kind: StatefulSet, "
		operator   = "apiVersion: config.openshift.io/v1, kind: ClusterOperator, "
		custom     = "apiVersion: example.com/v1, kind: Deployment, "
	)
	for text, want := range map[string]string{
		deployment + "status: {replicas: 3, updatedReplicas: 3, availableReplicas: 3}":                                                   "",
		deployment + "status: {replicas: 3, updatedReplicas: 3, availableReplicas: 1}":                                                   "1 of 3 replicas available",
		deployment + "status: {replicas: 4, updatedReplicas: 1, availableReplicas: 3}":                                                   "1 of 3 replicas updated",
		deployment + "status: {replicas: 4, updatedReplicas: 4, availableReplicas: 4}":                                                   "4 replicas left",
		deployment + "metadata: {generation: 2}, status: {observedGeneration: 1, replicas: 3, updatedReplicas: 3, availableReplicas: 3}": "has not seen",
		daemons + "status: {desiredNumberScheduled: 2, updatedNumberScheduled: 1, numberAvailable: 2}":                                   "1 of 2 pods updated",
		daemons + "spec: {updateStrategy: {type: OnDelete}}, status: {desiredNumberScheduled: 2, numberAvailable: 2}":                    "",
		stateful + "spec: {replicas: 0}, status: {replicas: 1}":                                                                          "1 replicas left",
		stateful + "spec: {replicas: 2}, status: {replicas: 2, readyReplicas: 2, updatedReplicas: 1}":                                    "1 of 2 replicas updated",
		"apiVersion: batch/v1, kind: Job, status: {active: 1, startTime: now}":                                                           "0 of 1 completions",
		"apiVersion: batch/v1, kind: Job, spec: {suspend: true}, status: {conditions: [{type: Suspended, status: 'True'}]}":              "",
		"apiVersion: v1, kind: Pod, status: {phase: Failed, reason: Evicted}":                                                            "the pod failed: Evicted",
		"apiVersion: v1, kind: Service, spec: {type: LoadBalancer}, status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}":                "",
		operator + "status: {conditions: [{type: Available, status: 'True'}, {type: Degraded, status: 'False'}]}":                        "",
		operator + "status: {conditions: [{type: Available, status: 'True'}, {type: Progressing, status: 'True'}]}":                      "it is Progressing",
		custom + "metadata: {generation: 2}, status: {observedGeneration: 1}":                                                            "InProgress",
		custom + "status: {conditions: [{type: Stalled, status: 'True', message: bad values}]}":                                          "bad values",
	} {
		verdict := Everything(parse(t, "{"+text+"}"))
		assert.Equal(t, want == "", verdict.State == Ready, text)
		assert.Contains(t, verdict.Reason, want, text)
	}
}

func TestConditionOfAnEarlierSpecDoesNotCount(t *testing.T) {
	rule := Condition{Type: "Ready", Status: "True"}.rule
	assert.Equal(t, ready, rule(parse(t, "{metadata: {generation: 2}, status: {conditions: [{type: Ready, status: 'True'}]}}")))
	assert.Equal(t, unobserved, rule(parse(t, "{metadata: {generation: 2}, status: {conditions: [{type: Ready, status: 'True', observedGeneration: 1}]}}")))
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
