package pods

import (
	"bytes"
	"fmt"
	"net/http"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

const outputLimit = 32 << 20

// capped runs a module with 1 GiB of memory, and gives the start of its result and the size of it all.
func capped(h *harness.H, module string, args map[string]any) (head string, size int) {
	run := h.Command("sh", "-c", `ulimit -d 1048576 && "$@" | { dd bs=4096 count=1 iflag=fullblock status=none; wc -c >&2; }`,
		"sh", filepath.Join(h.Checkout, "build/modules", module), h.WriteFile("args", harness.Object(args).JSON()))
	rest, err := strconv.Atoi(strings.TrimSpace(run.Stderr))
	if err != nil {
		return `"failed": ` + run.Stderr[:min(len(run.Stderr), 200)], 0
	}
	return run.Stdout, len(run.Stdout) + rest
}

func TestExecOutputAtItsLimit(t *testing.T) {
	h := start(t, "")
	run := func(script string) (string, int) {
		return capped(h, "k8s_exec", onApp(h, map[string]any{"argv": []string{"sh", "-c", script}}))
	}
	head, size := run(fmt.Sprintf("head -c %d /dev/zero; head -c %[1]d /dev/zero >&2", outputLimit))
	assert.NotContains(t, head, `"failed"`)
	assert.Greater(t, size, 2*len(`\u0000`)*outputLimit)
	for stream, redirect := range map[string]string{"stdout": "", "stderr": ">&2"} {
		head, _ = run("head -c 50000000 /dev/zero" + redirect)
		assert.Contains(t, head, stream+": its size exceeds the limit of 32 MiB")
	}
}

func TestLogAtItsLimit(t *testing.T) {
	h := harness.New(t)
	// The pod's name is the log's one byte and its size in MiB.
	kubeconfig := h.FaultProxy(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		var char byte
		var size int
		_, _ = fmt.Sscanf(filepath.Base(filepath.Dir(r.URL.Path)), "%d-%d", &char, &size)
		for chunk := bytes.Repeat([]byte{char}, 1<<20); size > 0 && r.Context().Err() == nil; size-- {
			_, _ = w.Write(chunk)
		}
	})
	read := func(char byte, size int) (string, int) {
		return capped(h, "k8s_log", map[string]any{"kubeconfig": kubeconfig, "name": fmt.Sprint(char, "-", size), "container": "main", "all_pods": true})
	}
	for char, expansion := range map[byte]int{'\n': len(`\n"",\n`), 0xff: 3 * len(`\ufffd`)} {
		head, size := read(char, outputLimit>>20)
		assert.NotContains(t, head, `"failed"`)
		assert.Greater(t, size, expansion*outputLimit)
	}
	head, _ := read('\n', 1<<20)
	assert.Contains(t, head, "limit of 32 MiB; set tail_lines")
}
