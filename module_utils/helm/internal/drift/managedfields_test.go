package drift

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"helm.sh/helm/v3/pkg/release"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kubego/module_utils/helm/internal/fingerprint"
	"kubego/module_utils/kube"
)

func TestAppliedServerSide(t *testing.T) {
	writtenBy := func(manager string, operation metav1.ManagedFieldsOperationType) Drift {
		live := &kube.Object{}
		live.SetManagedFields([]metav1.ManagedFieldsEntry{{Manager: manager, Operation: operation}})
		return Drift{Live: live}
	}
	applied, patched, deleted := writtenBy("helm", "Apply"), writtenBy("helm", "Update"), Drift{}
	for name, c := range map[string]struct {
		label   string
		objects []Drift
		want    bool
	}{
		"Helm 4":                       {"", []Drift{deleted, applied}, true},
		"Helm 4 after Helm 3":          {"", []Drift{patched, applied}, true},
		"Helm 4 with our copied label": {"1.chart.settings", []Drift{applied}, true},
		"Helm 3":                       {"", []Drift{deleted, patched}, false},
		"Helm 3 and another's apply":   {"", []Drift{patched, writtenBy("kubectl", "Apply")}, false},
		"our revision after Helm 4":    {"2.chart.settings", []Drift{applied}, false},
		"no object is left":            {"", []Drift{deleted}, true},
	} {
		revision := &release.Release{Version: 2, Labels: map[string]string{fingerprint.ChartLabel: c.label}}
		assert.Equal(t, c.want, appliedServerSide(revision, c.objects), name)
	}
}
