package k8sscale

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/module_utils/ansible"
	"kubego/module_utils/kube"
	"kubego/module_utils/manifest"
	"kubego/module_utils/wait"
)

func TestNeedsWrite(t *testing.T) {
	// The object has 2 replicas, at resourceVersion 7.
	for name, c := range map[string]struct {
		options                       options
		mayHaveWritten, needed, unmet bool
	}{
		"another count":          {options: options{Replicas: 3}, needed: true},
		"the same count":         {options: options{Replicas: 2}},
		"preconditions hold":     {options: options{CurrentReplicas: new(int64(2)), ResourceVersion: "7"}, needed: true},
		"current_replicas of 0":  {options: options{Replicas: 3, CurrentReplicas: new(int64(0))}, unmet: true},
		"another version":        {options: options{Replicas: 3, ResourceVersion: "6"}, unmet: true},
		"someone else scaled it": {options: options{Replicas: 2, CurrentReplicas: new(int64(1))}, unmet: true},
		"our answer was lost":    {options: options{Replicas: 2, CurrentReplicas: new(int64(1)), ResourceVersion: "6"}, mayHaveWritten: true},
		"our write was lost":     {options: options{Replicas: 3, ResourceVersion: "7"}, mayHaveWritten: true, needed: true},
	} {
		needed, err := c.options.needsWrite(2, "7", c.mayHaveWritten)
		_, unmet := errors.AsType[preconditionError](err)
		assert.Equal(t, c.needed, needed, name)
		assert.Equal(t, c.unmet, unmet, name)
	}
}

var (
	job        = kube.Resource{Group: "batch", Version: "v1", Kind: "Job", Namespaced: true}.Ref("shop", "app")
	deployment = kube.Resource{Group: "apps", Version: "v1", Kind: "Deployment", Namespaced: true, Subresources: []string{"scale"}}.Ref("shop", "app")
	pool       = kube.Resource{Group: "example.com", Version: "v1", Kind: "Pool", Namespaced: true}.Ref("shop", "app")
)

func TestWhereTheCountIsSet(t *testing.T) {
	for want, ref := range map[*replicaField]kube.Ref{{job, "parallelism"}: job, {deployment.Sub("scale"), "replicas"}: deployment} {
		got, err := replicaFieldOf(ref)
		require.NoError(t, err)
		assert.Equal(t, *want, got)
	}
	_, err := replicaFieldOf(pool)
	assert.ErrorContains(t, err, "no scale subresource")
}

func TestWhatIsAwaited(t *testing.T) {
	const paused = "apiVersion: apps/v1, kind: Deployment, metadata: {generation: 2}, spec: {replicas: 2, paused: true}, "
	for name, c := range map[string]struct {
		ref              kube.Ref
		strategy, object string
		// want is "" for ready, and otherwise the reason.
		want string
	}{
		"paused and scaled":   {deployment, "", paused + "status: {observedGeneration: 2, replicas: 2, readyReplicas: 2}", ""},
		"paused, too few":     {deployment, "", paused + "status: {observedGeneration: 2, replicas: 2, readyReplicas: 1}", "1 of 2 replicas ready"},
		"paused, too many":    {deployment, "", paused + "status: {observedGeneration: 2, replicas: 3, readyReplicas: 3}", "3 replicas left, of which 2 are wanted"},
		"an old status":       {deployment, "", paused + "status: {observedGeneration: 1, replicas: 2, readyReplicas: 2}", "its controller has not seen the latest change"},
		"a Job":               {job, "", "apiVersion: batch/v1, kind: Job", "not awaited"},
		"a Job, strategy all": {job, "all", "apiVersion: batch/v1, kind: Job", "0 of 1 completions, 0 active, 0 failed"},
		"custom, no status":   {pool, "", "apiVersion: example.com/v1, kind: Pool", "not awaited"},
	} {
		t.Run(name, func(t *testing.T) {
			documents, err := manifest.Dictionaries("test", []byte("{"+c.object+"}"))
			require.NoError(t, err)
			s := &scaler{options: &options{}, task: ansible.NewTask("")}
			s.waiter, err = wait.Options{Wait: true, WaitStrategy: c.strategy}.Waiter(s.task, nil)
			require.NoError(t, err)
			got := "not awaited"
			if target := s.target(t.Context(), c.ref, &kube.Object{Object: documents[0]}); target != nil {
				verdict := target.Rule(target.Object)
				assert.Equal(t, c.want == "", verdict.State == wait.Ready)
				got = verdict.Reason
			}
			assert.Equal(t, c.want, got)
		})
	}
}
