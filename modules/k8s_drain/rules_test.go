package k8sdrain

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

// testPod makes the pod shop/app from further fields of its metadata, and its spec and status.
func testPod(t *testing.T, metadata, rest string) *pod {
	var p pod
	require.NoError(t, yaml.Unmarshal(fmt.Appendf(nil, "{metadata: {name: app, namespace: shop, %s}, %s}", metadata, rest), &p))
	return &p
}

func controlledBy(kind, name string) string {
	return fmt.Sprintf("ownerReferences: [{kind: %s, name: %s, controller: true}]", kind, name)
}

func onlyAgentExists(_ string, owner *metav1.OwnerReference) (bool, error) {
	return owner.Name == "agent", nil
}

func TestFilterPods(t *testing.T) {
	const emptyDir = "spec: {volumes: [{name: config}, {emptyDir: {}}]}"
	replica, daemon, orphan := controlledBy("ReplicaSet", "web"), controlledBy("DaemonSet", "agent"), controlledBy("DaemonSet", "gone")
	none, all := deleteOptions{}, deleteOptions{Force: true, IgnoreDaemonSets: true, DeleteEmptyDirData: true}
	for name, c := range map[string]struct {
		metadata, rest   string
		options          deleteOptions
		removed          bool
		warning, refusal string
	}{
		"a replica":                    {replica, "", none, true, "", ""},
		"no controller":                {"", "", none, false, "", "force set to yes): shop/app."},
		"an owner but no controller":   {"ownerReferences: [{kind: ReplicaSet, name: web}]", "", none, false, "", "force set to yes"},
		"no controller, with force":    {"", "", deleteOptions{Force: true}, true, "Deleting Pods not managed", ""},
		"emptyDir":                     {replica, emptyDir, deleteOptions{Force: true}, false, "", "delete_emptydir_data set to yes"},
		"emptyDir, allowed":            {replica, emptyDir, deleteOptions{DeleteEmptyDirData: true}, true, "Deleting Pods with local storage", ""},
		"emptyDir and no controller":   {"", emptyDir, deleteOptions{DeleteEmptyDirData: true}, false, "", "force set to yes"},
		"a DaemonSet's":                {daemon, "", deleteOptions{Force: true}, false, "", "ignore_daemonsets set to yes"},
		"a DaemonSet's stays":          {daemon, emptyDir, all, false, "Ignoring DaemonSet-managed Pods: shop/app.", ""},
		"its DaemonSet is gone":        {orphan, "", deleteOptions{IgnoreDaemonSets: true}, false, "", "force set to yes"},
		"its DaemonSet is gone, force": {orphan, "", all, true, "Deleting Pods not managed", ""},
		"a mirror stays":               {"annotations: {kubernetes.io/config.mirror: ''}", "status: {phase: Failed}", all, false, "Ignoring mirror Pods", ""},
		"protected":                    {replica + ", annotations: {kubego.core/protect: 'true'}", "", all, false, "", "annotation kubego.core/protect): shop/app."},
		"protected, and left anyway":   {daemon + ", annotations: {kubego.core/protect: 'true'}", "", all, false, "Ignoring DaemonSet-managed Pods", ""},
		"succeeded":                    {"", emptyDir + ", status: {phase: Succeeded}", none, true, "", ""},
		"a DaemonSet's that failed":    {daemon, "status: {phase: Failed}", none, true, "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			pods, warnings, err := c.options.filterPods([]*pod{testPod(t, c.metadata, c.rest)}, onlyAgentExists)
			if c.refusal == "" {
				require.NoError(t, err)
			} else {
				require.ErrorContains(t, err, c.refusal)
			}
			assert.Equal(t, c.removed, len(pods) == 1)
			assert.Equal(t, c.warning != "", len(warnings) > 0, warnings)
			assert.Contains(t, strings.Join(warnings, "\n"), c.warning)
		})
	}
}

func TestOneRefusedPodKeepsAllOthers(t *testing.T) {
	pods, _, err := deleteOptions{}.filterPods([]*pod{testPod(t, controlledBy("ReplicaSet", "web"), ""), testPod(t, "", "")}, onlyAgentExists)
	require.Error(t, err)
	assert.Empty(t, pods)
}

func TestUnreadableDaemonSetIsNotTakenForGone(t *testing.T) {
	failure := errors.New("timeout")
	pods, _, err := deleteOptions{Force: true}.filterPods([]*pod{testPod(t, controlledBy("DaemonSet", "agent"), "")},
		func(string, *metav1.OwnerReference) (bool, error) { return false, failure })
	require.ErrorIs(t, err, failure)
	assert.Empty(t, pods)
}

func TestBlockedPodsAreGroupedByCause(t *testing.T) {
	var blocked []*pod
	for i := range maxNamed + 3 {
		blocked = append(blocked, &pod{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: fmt.Sprint(i)}, lastError: errors.New("budget b")})
	}
	blocked[1].lastError = errors.New("budget a")
	lines := blockedLines(blocked)
	require.Len(t, lines, 2)
	assert.Equal(t, "shop/1: budget a", lines[0])
	assert.Regexp(t, `^shop/0, shop/2, .*, shop/20, and 2 more: budget b$`, lines[1])
}
