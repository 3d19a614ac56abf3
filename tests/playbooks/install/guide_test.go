package install

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

// guideStep is a block of commands, or the new text of the file that the paragraph before it names.
var guideStep = regexp.MustCompile("(?s)```sh\n(.*?)```|Replace `([^`]+)`.*?```go\n(.*?)```")

func TestSDKGuide(t *testing.T) {
	h := harness.Offline(t)
	withSharedBuilds(t, h)
	delete(h.Env, "ANSIBLE_COLLECTIONS_PATH")
	guide, _, _ := strings.Cut(h.ReadFile(h.Checkout+"/docs/sdk.md"), "\n## Commands")
	var script strings.Builder
	for _, step := range guideStep.FindAllStringSubmatch(guide, -1) {
		script.WriteString(step[1])
		if step[2] != "" {
			fmt.Fprintf(&script, "test -f %s\ncat >%[1]s <<'END'\n%sEND\n", step[2], step[3])
		}
	}

	run := h.Command("sh", "-ec", "cd \"$1\"\n"+script.String(), "sh", copySource(h)).OK()

	assert.Regexp(t, `(?s)ok\s+example.com/acme/tools/modules/hello.*ok\s+example.com/acme/tools/modules/motd`, run.Stdout)
	assert.Contains(t, run.Stdout, "The size of the file, in bytes.")
	assert.Contains(t, run.Stdout, "\n+Welcome\n")
	require.Len(t, run.Tasks, 1)
	assert.True(t, run.Tasks[0].Changed())
	assert.Equal(t, "Welcome\n", h.ReadFile("acme-tools/motd.txt"))
}
