package pod

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

func TestParseTarget(t *testing.T) {
	for text, want := range map[string]string{
		"web-0": "Pod shop/web-0", "pod/web.0": "Pod shop/web.0", "svc/web": "Service shop/web", "Deployment/web": "Deployment shop/web",
		"deployments.apps/web": "Deployment shop/web", "sts/db": "StatefulSet shop/db", "job.batch/a": "Job shop/a",
	} {
		target, err := ParseTarget("shop", text)
		require.NoError(t, err, text)
		assert.Equal(t, want, target.String())
	}
	for text, want := range map[string]string{
		"": "names no Pod", "deployment/": "names no Deployment", "/web": "before a /", "secret/web": "before a /",
		"service.serving.knative.dev/web": "before a /", "deploy/a/b": "not a valid name", "..": "not a valid name",
	} {
		_, err := ParseTarget("shop", text)
		assert.ErrorContains(t, err, want, text)
	}
}

func TestASelectionCannotMatchEveryPod(t *testing.T) {
	for _, s := range []Selection{
		{Namespace: "shop"}, {Namespace: "shop", LabelSelectors: []string{}}, {Namespace: "shop", LabelSelectors: []string{" "}},
		{LabelSelectors: []string{"app=web"}},
	} {
		_, err := s.Target()
		assert.Error(t, err, "%#v", s)
	}
}

func TestWhichPodIsChosen(t *testing.T) {
	ready := func(year int) string {
		return fmt.Sprintf("status: {phase: Running, conditions: [{type: Ready, status: 'True', lastTransitionTime: '%d-01-01T00:00:00Z'}]}", year)
	}
	fixtures := map[string]string{
		"early":        ready(2020),
		"late":         ready(2021),
		"leaving":      "metadata: {deletionTimestamp: '2025-01-01T00:00:00Z'}, " + ready(2019),
		"old":          "metadata: {creationTimestamp: '2020-01-01T00:00:00Z'}, status: {phase: Running}",
		"young":        "metadata: {creationTimestamp: '2021-01-01T00:00:00Z'}, status: {phase: Running}",
		"crashing":     "status: {phase: Running, containerStatuses: [{name: main, restartCount: 3}]}",
		"done":         "status: {phase: Succeeded}",
		"pulling":      "status: {phase: Pending, containerStatuses: [{name: main, state: {waiting: {reason: ErrImagePull}}}]}",
		"initializing": "status: {phase: Pending, initContainerStatuses: [{name: setup, state: {running: {}}}]}",
	}
	for _, c := range []struct{ pods, container, want string }{
		{"done pulling old late early leaving", "", "early"},
		{"leaving crashing young old", "", "old"},
		{"early initializing", "setup", "initializing"},
		{"initializing early", "typo", "early"},
		{"", "", "no pod is running: none matches app=web"},
		{"leaving done pulling initializing", "", "no pod is running: leaving is being deleted, done is Succeeded, pulling is Pending (ErrImagePull), and 1 more"},
	} {
		match := Match{Selector: "app=web"}
		for name := range strings.FieldsSeq(c.pods) {
			var p corev1.Pod
			require.NoError(t, yaml.Unmarshal([]byte("{"+fixtures[name]+"}"), &p))
			p.Name = name
			match.Pods = append(match.Pods, &p)
		}
		if best, err := match.Running(c.container); err != nil {
			assert.EqualError(t, err, c.want)
		} else {
			assert.Equal(t, c.want, best.Name)
		}
	}
}
