package install

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// imports maps each package that the arguments of go list select to those that it imports itself.
func imports(t *testing.T, args ...string) map[string][]string {
	t.Helper()
	output, err := exec.Command("go", append([]string{"list", "-f", `{{.ImportPath}} {{join .Imports " "}}`}, args...)...).Output()
	require.NoError(t, err)
	all := map[string][]string{}
	for line := range strings.Lines(string(output)) {
		words := strings.Fields(line)
		all[words[0]] = words[1:]
	}
	return all
}

func within(path, tree string) bool { return strings.HasPrefix(path+"/", tree+"/") }

// Each of these would at least double the binary's size and its time to start.
func TestSmallBinaryStaysSmall(t *testing.T) {
	t.Parallel()
	all := imports(t, "-deps", "kubego/cmd/kubego")
	require.Contains(t, all, "k8s.io/client-go/rest")
	for _, heavy := range []string{"k8s.io/client-go/kubernetes", "k8s.io/client-go/discovery", "k8s.io/kubectl", "helm.sh"} {
		for importer, paths := range all {
			for _, path := range paths {
				assert.False(t, within(path, heavy) && !within(importer, heavy), "%s brings %s into cmd/kubego", importer, path)
			}
		}
	}
}

// A collection that is not about Kubernetes can use these, and stay small.
func TestTheRuntimeLinksNoKubernetes(t *testing.T) {
	t.Parallel()
	all := imports(t, "-deps", "kubego/module_utils/ansible/...", "kubego/module_utils/httpclient")
	require.Contains(t, all, "kubego/module_utils/retry")
	for path := range all {
		assert.NotContains(t, path, "k8s.io")
	}
}

// A move to Helm's next major version must stay a change to one folder.
func TestHelmStaysInItsFolder(t *testing.T) {
	t.Parallel()
	all := imports(t, "kubego/...")
	require.Contains(t, all, "kubego/cmd/kubego")
	for importer, paths := range all {
		for _, path := range paths {
			assert.False(t, within(path, "helm.sh") && !within(importer, "kubego/module_utils/helm"), "%s imports %s", importer, path)
		}
	}
}
