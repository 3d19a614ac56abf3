package safety

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

const (
	// passwordMarker may show nowhere, and dataMarker only in what the user asked to read.
	passwordMarker = "credential-marker-7f3a"
	dataMarker     = "content-marker-91c4"
)

// find gives the surroundings of a marker in text, be it plain or in base64 at any offset.
func find(text string, markers ...string) string {
	for _, marker := range markers {
		forms := []string{marker}
		for offset := range 3 {
			forms = append(forms, base64.StdEncoding.EncodeToString([]byte(marker[offset:offset+15])))
		}
		for _, form := range forms {
			if at := strings.Index(text, form); at >= 0 {
				return text[max(0, at-150):min(len(text), at+50)]
			}
		}
	}
	return ""
}

func findAny(text string) string { return find(text, passwordMarker, dataMarker) }

func TestMarkersAreFound(t *testing.T) {
	for _, prefix := range []string{"", "a", "ab", "user:"} {
		assert.NotEmpty(t, findAny(prefix+dataMarker))
		assert.NotEmpty(t, findAny(base64.StdEncoding.EncodeToString([]byte(prefix+passwordMarker))))
	}
	assert.Empty(t, findAny("marker"))

	sleeper := exec.CommandContext(t.Context(), "sleep", "271828")
	require.NoError(t, sleeper.Start())
	t.Cleanup(func() { _ = sleeper.Wait() })
	assert.Eventually(t, func() bool {
		return slices.Contains(commandLines(fmt.Sprint(os.Getpid())), "sleep\x00271828\x00")
	}, time.Minute, 10*time.Millisecond, "the process list cannot be read")
}

// assertNoSecrets checks a result. Ansible prints a failed one unasked, so nothing in that may show a secret.
func (x *testCase) assertNoSecrets(result *harness.Result, when string) {
	x.t.Helper()
	for key, value := range result.Object {
		markers := []string{passwordMarker, dataMarker}
		if slices.Contains(x.Reads, key) && !result.Failed() {
			markers = markers[:1]
		}
		if leak := find(harness.Object{key: value}.JSON(), markers...); leak != "" {
			x.t.Errorf("%s, %s: %s shows a secret: %s", x.scenario, when, key, leak)
		}
	}
}

// assertNoSecretsOnDisk checks what is left on disk. A file that was asked for may hold a credential only at mode 0600.
func (w *testEnv) assertNoSecretsOnDisk(keeps []string, when string) {
	w.t.Helper()
	assert.Empty(w.t, w.files(w.Env["TMPDIR"]), when)
	for path, f := range w.files() {
		leak := findAny(f.content)
		if slices.Contains(keeps, filepath.Base(path)) && (f.mode.Perm() == 0o600 || find(f.content, passwordMarker) == "") {
			continue
		}
		if leak != "" {
			w.t.Errorf("%s: %s (%s) holds a secret: %s", when, path, f.mode, leak)
		}
	}
}

// assertNoSecretsExposed checks, while a module waits for an answer, what another user of the machine could see.
func (w *testEnv) assertNoSecretsExposed(rw http.ResponseWriter, r *http.Request, pass http.Handler) {
	for _, line := range commandLines(fmt.Sprint(os.Getpid())) {
		assert.Empty(w.t, findAny(line), "in the process list")
	}
	for path, f := range w.files(w.Env["TMPDIR"], filepath.Join(w.Home, ".ansible")) {
		if findAny(f.content) != "" {
			assert.Zero(w.t, f.mode.Perm()&0o077, "%s holds a secret", path)
		}
	}
	pass.ServeHTTP(rw, r)
}

// commandLines are those of a process's descendants.
func commandLines(pid string) []string {
	var lines []string
	threads, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, thread := range threads {
		children, _ := os.ReadFile(thread)
		for child := range strings.FieldsSeq(string(children)) {
			line, _ := os.ReadFile("/proc/" + child + "/cmdline")
			lines = append(append(lines, string(line)), commandLines(child)...)
		}
	}
	return lines
}
