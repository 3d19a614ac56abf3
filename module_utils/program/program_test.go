package program

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestADeadlineEndsAProgramThatIgnoresSIGTERM(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	_, _, err := Call{Path: "sh", Args: []string{"-c", "trap '' TERM; sleep 600"}}.Run(ctx)
	assert.ErrorIs(t, err, context.DeadlineExceeded)
}

func TestRun(t *testing.T) {
	t.Setenv("KEPT", "kept")
	t.Setenv("DROPPED", "dropped")
	for name, c := range map[string]struct{ script, stdout, err string }{
		"input and variables":      {`cat; printf ' %s' "$KEPT" "$ADDED" "${DROPPED-unset}"`, "input kept added unset", ""},
		"a failure":                {"echo why >&2; exit 3", "", "^exit status 3: why$"},
		"too much output":          {"yes", "", "its output is refused"},
		"much on standard error":   {"yes 'a line' | head -n 100000 >&2; echo last >&2; exit 1", "", `(?s)^exit status 1: \.\.\.\na line\n.*last$`},
		"a child keeps the errors": {"sleep 30 >/dev/null </dev/null & printf done", "done", ""},
		"a child keeps the output": {"sleep 30 2>/dev/null & printf part", "", "may be incomplete"},
	} {
		t.Run(name, func(t *testing.T) {
			call := Call{Path: "sh", Args: []string{"-c", c.script}, Env: []string{"ADDED=added"}, Unset: []string{"DROPPED"}, Input: []byte("input"), MaxOutput: 100}
			stdout, stderr, err := call.Run(t.Context())
			assert.LessOrEqual(t, len(stderr), maxStderr+len("...\n"))
			if c.err == "" {
				assert.NoError(t, err)
				assert.Equal(t, c.stdout, string(stdout))
			} else {
				assert.Regexp(t, c.err, err)
			}
		})
	}
}
