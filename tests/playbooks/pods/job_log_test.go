package pods

import (
	"maps"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

// The kubelet looks for logs above 10 MiB every ten seconds.
func TestAJobsLogOutlastsItsRotation(t *testing.T) {
	h := newForJobs(t)
	module := h.StartModule("k8s_job", map[string]any{"namespace": h.Namespace, "name": "big", "definition": "spec: " + jobSpec("", never,
		"echo FIRST; "+awaitFile("print")+"; yes $(seq -s, 250) | head -n 13000; "+awaitFile("end")+"; echo LAST")})
	pod := awaitFollowed(t, h)
	h.Kubectl("exec", pod, "--", "touch", "/tmp/print")
	eventually(t, func() bool { return !strings.HasPrefix(h.Kubectl("logs", pod, "--limit-bytes=10"), "FIRST") })
	h.Kubectl("exec", pod, "--", "touch", "/tmp/end")
	result := module.Result()
	require.False(t, result.Failed(), result.Msg())
	assert.Empty(t, result.Warnings())
	lines := result.Strings("log_lines")
	require.Equal(t, 13002, len(lines))
	assert.Equal(t, []string{"FIRST", "LAST"}, []string{lines[0], lines[13001]})
}

func awaitFile(name string) string { return "until [ -e /tmp/" + name + " ]; do sleep 0.2; done" }

// awaitFollowed returns the namespace's pod once it runs, by when a watch has told the module too.
func awaitFollowed(t *testing.T, h *harness.H) (pod string) {
	eventually(t, func() bool {
		pod = strings.TrimSpace(h.Kubectl("get", "pods", "-o=name", "--field-selector=status.phase=Running"))
		return pod != ""
	})
	return pod
}

// cutAfter drops the connection once it has passed on a word.
type cutAfter struct {
	http.ResponseWriter
	word string
}

func (c cutAfter) Write(data []byte) (int, error) {
	before, _, found := strings.Cut(string(data), c.word)
	if !found {
		return c.ResponseWriter.Write(data)
	}
	_, _ = c.ResponseWriter.Write([]byte(before + c.word))
	c.ResponseWriter.(http.Flusher).Flush()
	harness.Drop()
	return 0, nil
}

func TestAJobsLogIsResumedAfterACut(t *testing.T) {
	h := newForJobs(t)
	var reads atomic.Int32
	kubeconfig := h.FaultProxy(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/log") && reads.Add(1) == 1 {
			w = cutAfter{w, "sec"}
		}
		pass.ServeHTTP(w, r)
	})
	result := h.Module("k8s_job", map[string]any{
		"kubeconfig": kubeconfig, "namespace": h.Namespace, "name": "cut", "image": "busybox", "command": "sh -c 'echo first; echo second; sleep 3; printf third'",
	})
	assert.Equal(t, "first\nsecond\nthird", result.Get("log"), result.Msg())
	assert.Empty(t, result.Warnings())
	assert.Greater(t, reads.Load(), int32(1))
}

func TestAJobThatDeletesItsPodsIsExplained(t *testing.T) {
	h := newForJobs(t)
	const onFailure, failing = "restartPolicy: OnFailure,", "echo locked; exit 3"
	// The second pod is the newer, and exits with 1 when the controller kills it.
	siblings := jobSpec("backoffLimit: 0, completions: 2, parallelism: 2, completionMode: Indexed,", never,
		"[ $JOB_COMPLETION_INDEX = 1 ] || { sleep 4; "+failing+"; }; trap 'exit 1' TERM; echo innocent; sleep 999 & wait")
	restarts := jobSpec("backoffLimit: 1,", onFailure, failing)
	noWatch := h.ServiceAccountKubeconfig(`[{apiGroups: ["", batch], resources: [pods, pods/log, jobs], verbs: [get, list, create, delete]}]`)
	// With no watch, a run is seen only if it lasts from one read to the next.
	cases := map[string]struct {
		module, spec string
		more         map[string]any
		msg, log     string
	}{
		"wait":          {"k8s", restarts, map[string]any{"log_lines": 5}, "exit code 3", "locked"},
		"quiet":         {"k8s", restarts, nil, "exit code 3", ""},
		"expires":       {"k8s", jobSpec("backoffLimit: 0, ttlSecondsAfterFinished: 0,", never, failing), map[string]any{"log_lines": 5}, "exit code 3", "locked"},
		"wait-siblings": {"k8s", siblings, map[string]any{"log_lines": 5}, "exit code 3", "locked"},
		"job-siblings":  {"k8s_job", siblings, nil, "exit code 3", "locked\n"},
		"job-polls":     {"k8s_job", jobSpec("backoffLimit: 1,", onFailure, "echo locked; sleep 6; exit 3"), map[string]any{"kubeconfig": noWatch}, "exit code 3", "locked\n"},
	}
	running := map[string]*harness.ModuleProcess{}
	for name, c := range cases {
		args := map[string]any{"namespace": h.Namespace, "definition": "{apiVersion: batch/v1, kind: Job, metadata: {name: " + name + "}, spec: " + c.spec + "}"}
		if c.module == "k8s" {
			args["wait"], args["wait_timeout"] = true, 300
		}
		maps.Copy(args, c.more)
		running[name] = h.StartModule(c.module, args)
	}
	for name, c := range cases {
		result := running[name].Result()
		assert.Contains(t, result.Msg(), c.msg, name)
		assert.Len(t, result.List("diagnostics.0.pods"), 1, "%s: %s", name, result.Msg())
		if c.module == "k8s_job" {
			assert.Equal(t, []any{3, c.log}, []any{result.Get("rc"), result.Get("log")}, "%s: %v", name, result.Warnings())
		} else {
			assert.Equal(t, c.log, result.Text("diagnostics.0.pods.0.log"), "%s: %s", name, result.Msg())
		}
	}
}

func TestAPodThatWasKilledHasALogAndNoExitCode(t *testing.T) {
	h := newForJobs(t)
	module := h.StartModule("k8s_job", map[string]any{
		"namespace": h.Namespace, "name": "slow", "definition": "spec: " + jobSpec("activeDeadlineSeconds: 999,", never, "echo so far; exec sleep 999"),
	})
	awaitFollowed(t, h)
	h.Kubectl("patch", strings.TrimSpace(h.Kubectl("get", "jobs", "-o=name")), "--patch", `{"spec": {"activeDeadlineSeconds": 1}}`)
	result := module.Result()
	assert.Regexp(t, "(?s)DeadlineExceeded.*running when its pod was deleted", result.Msg())
	assert.Equal(t, []any{nil, "so far\n"}, []any{result.Get("rc"), result.Get("log")})
	assert.Empty(t, result.Warnings())
}

func TestAWaitReadsPodsOnlyIfTheyMayBeLost(t *testing.T) {
	h := newForJobs(t)
	var pods, logs atomic.Int32
	kubeconfig := h.FaultProxy(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/log") {
			logs.Add(1)
		} else if strings.HasSuffix(r.URL.Path, "/pods") {
			pods.Add(1)
		}
		pass.ServeHTTP(w, r)
	})
	for _, policy := range []string{"Never", "OnFailure"} {
		result := h.Module("k8s", map[string]any{
			"kubeconfig": kubeconfig, "namespace": h.Namespace, "kind": "Job", "api_version": "batch/v1", "name": strings.ToLower(policy),
			"definition": "spec: " + jobSpec("", "restartPolicy: "+policy+",", "true"), "wait": true, "log_lines": 5,
		})
		require.False(t, result.Failed(), result.Msg())
		assert.Equal(t, policy == "OnFailure", pods.Load() > 0, policy)
	}
	assert.Zero(t, logs.Load())
}
