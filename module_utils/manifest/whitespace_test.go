package manifest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/module_utils/ansible"
)

const indented = `kind: Pod
metadata:
  name: web
  labels:
    app: web
    tier: front
spec:
  containers:
    - name: app
      image: nginx
      args:
        - one
        - two
`

// Each space that the structure needs is replaced in turn.
func TestMisplacedWhitespaceIsNamedOrHarmless(t *testing.T) {
	want, err := parse("clean", []byte(indented))
	require.NoError(t, err)
	for character, cause := range map[string]string{"\t": "tab", "\u00a0": "no-break space"} {
		for i := range indented {
			if indented[i] != ' ' {
				continue
			}
			text, task := indented[:i]+character+indented[i+1:], ansible.NewTask("")
			got, err := Source{Definition: text}.Load(t.Context(), task, Download{})
			switch {
			case err != nil:
				assert.Regexp(t, fmt.Sprintf("line %d: .*%s", 1+strings.Count(text[:i], "\n"), cause), err.Error(), text)
			case len(task.Warnings()) > 0:
				assert.Contains(t, task.Warnings()[0], cause, text)
			default:
				assert.Equal(t, want[0].Object, got[0].Object, text)
			}
		}
	}
}

func TestWhitespaceInsideTextIsNotBlamed(t *testing.T) {
	const text = "kind: A\nMakefile: |\n  all:\n  \ttrue\n  \u00a0indented\nprice: 5\u00a0€\n"
	_, err := parse("text", []byte(text))
	require.NoError(t, err)
	_, err = parse("text", []byte(text+"a: b: c\n"))
	require.ErrorContains(t, err, "line 7: mapping values are not allowed")
}
