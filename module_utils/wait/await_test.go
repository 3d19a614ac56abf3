package wait

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/module_utils/kube"
)

func TestVerdictsAsAnObjectComesAndGoes(t *testing.T) {
	const terminating = "metadata: {deletionTimestamp: '2025-01-01T00:00:00Z'}"
	first, second := parse(t, "{metadata: {uid: first}}"), parse(t, "{metadata: {uid: second}}")
	for name, c := range map[string]struct {
		rule          Rule
		before, after *kube.Object
		want          Verdict
	}{
		"yet to appear":              {Workload, nil, nil, Verdict{Pending, "it does not exist"}},
		"appeared":                   {Workload, nil, first, ready},
		"deleted":                    {Workload, first, nil, Verdict{Failed, "it was deleted during the wait"}},
		"terminating":                {Workload, nil, parse(t, "{"+terminating+"}"), Verdict{Pending, "it is being deleted"}},
		"a Job that its TTL removes": {Workload, nil, parse(t, "{"+aJob+terminating+", status: {conditions: [{type: Complete, status: 'True'}]}}"), ready},
		"to go, and still there":     {nil, first, first, Verdict{Pending, "it still exists"}},
		"to go, and gone":            {nil, first, nil, ready},
		"to go, and recreated":       {nil, first, second, ready},
	} {
		target := &Target{Object: c.before}
		target.update(c.after, c.rule)
		assert.Equal(t, c.want, target.Verdict, name)
	}
}
