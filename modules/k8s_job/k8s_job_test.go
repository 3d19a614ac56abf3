package k8sjob

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"kubego/module_utils/kube"
)

func TestCommandIsTextOrAList(t *testing.T) {
	for _, value := range []any{`sleep '1' ""`, []any{"sleep", json.Number("1"), ""}} {
		var c command
		require.NoError(t, c.DecodeOption(value))
		assert.Equal(t, command{"sleep", "1", ""}, c)
	}
	for _, value := range []any{" ", "echo 'a", []any{}, []any{""}, []any{true}, true, map[string]any{}} {
		assert.Error(t, new(command).DecodeOption(value), "%#v", value)
	}
}

func TestNameIsAPrefix(t *testing.T) {
	for _, c := range []struct{ option, metadata, want string }{
		{"task", "name: own", "task"}, {"", "name: own", "own"}, {"", "generateName: own-", "own"},
		{strings.Repeat("a", 47) + ".bbbbbbbbbbbbbbbbbbbb", "", strings.Repeat("a", 47)},
	} {
		job := &kube.Object{}
		require.NoError(t, yaml.Unmarshal([]byte("metadata: {"+c.metadata+"}"), &job.Object))
		require.NoError(t, (&options{Name: c.option}).prepare(job))
		assert.Regexp(t, "^"+c.want+"-[a-z2-7]{8}$", job.GetName())
		assert.Empty(t, job.GetGenerateName())
	}
}

func parsePod(t *testing.T, text string) *corev1.Pod {
	var p corev1.Pod
	require.NoError(t, yaml.Unmarshal([]byte("{"+text+"}"), &p))
	return &p
}

func TestWhichContainerTells(t *testing.T) {
	const spec = "spec: {initContainers: [{name: sidecar, restartPolicy: Always}, {name: init, restartPolicy: Never}], containers: [{name: a}, {name: b}]}, "
	states := strings.NewReplacer("OK", "{terminated: {exitCode: 0}}", "BAD", "{terminated: {exitCode: 3}}", "RUNS", "{running: {}}", "WAITS", "{waiting: {}}")
	for _, c := range []struct {
		init, a, b string
		completed  bool
		want       string
	}{
		{"OK", "OK", "BAD", false, "b 3"},
		{"BAD", "WAITS", "WAITS", false, "init 3"},
		{"RUNS", "WAITS", "WAITS", false, "init"},
		{"OK", "RUNS", "RUNS", false, "a"},
		{"OK", "WAITS", "WAITS", false, "a"},
		{"OK", "WAITS, lastState: BAD", "RUNS", false, "a 3"},
		{"OK", "OK, lastState: BAD", "OK", true, "a"},
	} {
		got, exitCode := telling(parsePod(t, spec+states.Replace(fmt.Sprintf(
			"status: {initContainerStatuses: [{name: sidecar, state: BAD}, {name: init, state: %s}], containerStatuses: [{name: a, state: %s}, {name: b, state: %s}]}",
			c.init, c.a, c.b))), c.completed)
		if exitCode != nil {
			got += fmt.Sprint(" ", *exitCode)
		}
		assert.Equal(t, c.want, got)
	}
}

func TestStartupPassesOverASidecarThatHasStarted(t *testing.T) {
	const spec = "spec: {initContainers: [{name: sidecar, restartPolicy: Always}, {name: init, restartPolicy: OnFailure}], containers: [{name: a}]}, "
	states := strings.NewReplacer("OK", "{terminated: {exitCode: 0}}", "BAD", "{terminated: {exitCode: 3}}", "RUNS", "{running: {}}", "WAITS", "{waiting: {}}")
	const started = "RUNS, started: true"
	for statuses, want := range map[[3]string]startup{
		{"WAITS", "WAITS", "WAITS"}:                 {},
		{"RUNS", "WAITS", "WAITS"}:                  {initializing: true},
		{started, "WAITS", "WAITS"}:                 {initialized: 1},
		{started, started, "WAITS"}:                 {initialized: 1, initializing: true},
		{started, "WAITS, lastState: BAD", "WAITS"}: {initialized: 1, initializing: true},
		{started, "OK", "WAITS"}:                    {initialized: 2},
		{started, "OK", "RUNS"}:                     {initialized: 2, over: true},
	} {
		p := parsePod(t, spec+states.Replace(fmt.Sprintf(
			"status: {initContainerStatuses: [{name: sidecar, state: %s}, {name: init, state: %s}], containerStatuses: [{name: a, state: %s}]}",
			statuses[0], statuses[1], statuses[2])))
		assert.Equal(t, want, startupOf([]*corev1.Pod{p}), statuses)
	}
}

func TestWhichPodTells(t *testing.T) {
	var pods []*corev1.Pod
	for i, phase := range []string{"Failed", "Succeeded", "Failed", "Running"} {
		pods = append(pods, parsePod(t, fmt.Sprintf(
			"metadata: {creationTimestamp: '202%d-01-01T00:00:00Z'}, status: {phase: %s, containerStatuses: [{state: {running: {}}}]}", i, phase)))
	}
	pods = append(pods, parsePod(t, "metadata: {creationTimestamp: '2029-01-01T00:00:00Z'}, status: {phase: Failed}"))
	pods = append(pods, parsePod(t, "metadata: {creationTimestamp: '2028-01-01T00:00:00Z', deletionTimestamp: '2028-01-02T00:00:00Z'},"+
		" status: {phase: Failed, containerStatuses: [{state: {terminated: {exitCode: 1}}}]}"))
	assert.Same(t, pods[1], decisive(pods, true))
	assert.Same(t, pods[2], decisive(pods, false))
	assert.Same(t, pods[3], decisive(pods[3:5], false))
}
