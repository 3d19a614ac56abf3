package k8slog

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"kubego/module_utils/ansible"
)

func TestWhichLogsAreRead(t *testing.T) {
	const (
		one     = "spec: {containers: [{name: a}]}, "
		two     = "spec: {containers: [{name: a}, {name: b}]}, "
		running = "containerStatuses: [{name: a, state: {running: {}}}]"
		half    = "status: {phase: Pending, containerStatuses: [{name: a, state: {running: {}}}, {name: b, state: {waiting: {}}}]}"
	)
	fixtures := map[string]string{
		"running":     one + "status: {" + running + "}",
		"unscheduled": one + "status: {phase: Pending}",
		"evicted":     one + "status: {reason: Evicted, " + running + "}",
		"terminating": one + "metadata: {deletionTimestamp: '2025-01-01T00:00:00Z'}, status: {" + running + "}",
		"crashing":    one + "status: {containerStatuses: [{name: a, state: {waiting: {}}, lastState: {terminated: {exitCode: 1}}}]}",
		"half":        two + half,
		"annotated":   two + "metadata: {annotations: {kubectl.kubernetes.io/default-container: a}}, " + half,
	}
	for name, c := range map[string]struct {
		options    options
		pods, want string
		warnings   int
	}{
		"the first with a log":      {options{}, "unscheduled evicted terminating running crashing", "running/a", 0},
		"a crash loop has a log":    {options{}, "crashing running", "crashing/a", 0},
		"none has, so the first":    {options{}, "unscheduled evicted", "unscheduled/a", 0},
		"previous needs a restart":  {options{Previous: true}, "running crashing", "crashing/a", 0},
		"the annotation chooses":    {options{}, "annotated", "annotated/a", 0},
		"the option wins":           {options{Container: "b"}, "annotated", "annotated/b", 0},
		"no guess among containers": {options{}, "half", "half/", 0},
		"all pods":                  {options{AllPods: true}, "unscheduled terminating running", "terminating/a running/a", 1},
		"all pods and containers":   {options{AllPods: true, AllContainers: true}, "half running", "half/a running/a", 1},
		"all pods, previous":        {options{AllPods: true, Previous: true}, "running crashing", "crashing/a", 1},
		"a typo goes to the server": {options{AllPods: true, Container: "typo"}, "running", "running/typo", 0},
	} {
		var pods []*corev1.Pod
		for fixture := range strings.FieldsSeq(c.pods) {
			var p corev1.Pod
			require.NoError(t, yaml.Unmarshal([]byte("{"+fixtures[fixture]+"}"), &p))
			p.Name = fixture
			pods = append(pods, &p)
		}
		task := ansible.NewTask("")
		var got []string
		for _, log := range c.options.pick(task, pods) {
			got = append(got, log.Pod+"/"+log.Container)
			assert.Equal(t, c.options.AllPods, log.optional, name)
		}
		assert.Equal(t, c.want, strings.Join(got, " "), name)
		assert.Len(t, task.Warnings(), c.warnings, name)
	}
}

func TestLogsAreJoinedAtLineEnds(t *testing.T) {
	logs := []containerLog{{Log: "a\n"}, {Log: ""}, {Log: "b"}, {Log: ""}, {Log: "c\n"}}
	joined := (&options{}).resultOf(logs)
	assert.Equal(t, &result{Log: "a\nb\nc\n", LogLines: []string{"a", "b", "c", ""}}, joined)
	assert.Equal(t, logs, (&options{AllPods: true}).resultOf(logs).Logs)
}

func TestQuery(t *testing.T) {
	for want, o := range map[string]options{
		"previous=false&timestamps=false <nil>":                                       {},
		"limitBytes=3&previous=true&sinceSeconds=1&tailLines=2&timestamps=true <nil>": {SinceSeconds: "1", TailLines: 2, LimitBytes: 3, Previous: true, Timestamps: true},
		`above 0, got "5m"`:  {SinceSeconds: "5m"},
		`above 0, got "0"`:   {SinceSeconds: "0"},
		"cannot be negative": {TailLines: -1},
	} {
		query, err := o.query()
		assert.Contains(t, fmt.Sprintf("%s %v", query.Encode(), err), want)
	}
}
