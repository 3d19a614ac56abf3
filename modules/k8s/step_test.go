package k8s

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/module_utils/kube"
	"kubego/module_utils/reconcile"
)

// The steps are: N a Namespace that may be written, n one that is not, o another object, and r one that an earlier step is about.
func TestWhetherTheLastStepMayDependOnTheOthers(t *testing.T) {
	for kinds, want := range map[string]bool{
		"oo": false, "no": false, "Nn": false, "Noo": false, "Nono": false,
		"No": true, "Nno": true, "oNnno": true, "or": true, "ro": true,
	} {
		var steps []*step
		for _, kind := range kinds {
			s := &step{object: &kube.Object{Object: map[string]any{"apiVersion": "v1", "kind": "ConfigMap"}}, distinct: kind != 'r'}
			if kind == 'N' || kind == 'n' {
				s.object.SetKind("Namespace")
			}
			if kind == 'n' {
				s.forecast = reconcile.NoWrite
			}
			steps = append(steps, s)
		}
		last := len(steps) - 1
		assert.Equal(t, want, steps[last].mayDependOn(steps[:last]), kinds)
	}
}
