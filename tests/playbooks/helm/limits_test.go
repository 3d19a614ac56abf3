package helm

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

// capped gives the message of a task that has 1 GiB of memory, which no input here would fit in.
func capped(h *harness.H, task task) string {
	return h.Capped(task.module, task.args).Text("msg")
}

func TestEndlessOutputIsRefused(t *testing.T) {
	h := harness.New(t)
	tasks := programs(t, h, "exec cat /dev/zero")
	for name, task := range tasks {
		assert.Regexp(t, name+`.*its output.*limit of \d+ MiB`, capped(h, task))
	}
	h.WriteFile("shelf/get", "#!/bin/sh\n{ head -c 600000000 /dev/zero; echo; echo the cause; } >&2; exit 1\n")
	assert.Contains(t, capped(h, tasks["post_renderer"]), "exit status 1: ...\nthe cause")
}

func TestEndlessLayersAreRefused(t *testing.T) {
	h := harness.Offline(t)
	blob := func(kind string) string {
		return fmt.Sprintf(`{"mediaType": "application/vnd.cncf.helm.%s", "size": 8000000000, "digest": "sha256:%x"}`, kind, sha256.Sum256([]byte(kind)))
	}
	address := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, "/manifests/") {
			w.Header().Set("Content-Type", "application/vnd.oci.image.manifest.v1+json")
			fmt.Fprintf(w, `{"schemaVersion": 2, "config": %s, "layers": [%s]}`, blob("config.v1+json"), blob("chart.content.v1.tar+gzip"))
			return
		}
		for chunk, err := make([]byte, 1<<20), error(nil); err == nil; {
			_, err = w.Write(chunk)
		}
	}))
	tasks := downloads(t, h, address)
	tasks["OCI chart"].args["chart_version"] = "0.1.0"
	for name, want := range map[string]string{"OCI chart": "256 MiB", "OCI dependency": "256 MiB", "plugin": "256 MiB", "values": "16 MiB"} {
		assert.Contains(t, capped(h, tasks[name]), "limit of "+want, name)
	}
}

func TestOversizedFilesAreRefused(t *testing.T) {
	h := harness.Offline(t)
	huge := filepath.Join(write(t, h, "huge", with(app, files{"zeros": ""})), "zeros")
	require.NoError(t, os.Truncate(huge, 8<<30))
	// The archive's end is missing: the refusal must come at the file's header.
	h.Command("sh", "-c", "tar -c huge/Chart.yaml huge/zeros | head -c 1000000 | gzip -1 >huge.tgz").OK()
	wide := h.WriteFile("wide/plugin.yaml", "a: &a "+strings.Repeat("x", 1<<19)+"\nb: ["+strings.Repeat("*a, ", 4000)+"]")
	for _, test := range []struct {
		task
		want string
	}{
		{task{"helm_template", args{"chart_ref": "./huge"}}, `"zeros" is larger than the maximum file size`},
		{task{"helm_template", args{"chart_ref": "./huge.tgz"}}, "larger than the maximum"},
		{task{"helm_plugin", args{"plugin_path": "./huge.tgz"}}, "limit of 1024 MiB"},
		{task{"helm_plugin", args{"plugin_path": huge}}, "limit of 256 MiB"},
		{task{"helm_plugin", args{"plugin_path": "./wide"}}, "alias"},
		{task{"helm_template", args{"chart_ref": write(t, h, "app", app), "set_values": []args{{"value": "a=" + huge, "value_type": "file"}}}}, "limit of 16 MiB"},
	} {
		assert.Contains(t, capped(h, test.task), test.want)
	}
	for path, want := range map[string]string{huge: "limit of 16 MiB", wide: "alias"} {
		h.Env["HELM_REPOSITORY_CONFIG"] = path
		assert.Contains(t, capped(h, task{"helm_repository", args{"name": "old", "state": "absent"}}), want)
	}
}
