package docs_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

var shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")

// runReview runs the page's three jobs as it spells them, the two previews as a user who may only read.
func runReview(t *testing.T, r recipe) {
	h := harness.New(t)
	jobs := shellBlock.FindAllStringSubmatch(h.ReadFile(filepath.Join(h.Checkout, "docs/review.md")), -1)
	require.Len(t, jobs, 3)
	pullRequest, merge, nightly := jobs[0][1], jobs[1][1], jobs[2][1]
	require.NoError(t, os.CopyFS(filepath.Join(h.Dir, "charts"), os.DirFS(filepath.Join(h.Checkout, "examples/charts"))))
	site := recipe(shop.ReplaceAllString(string(r), "$1: "+h.Namespace))
	h.WriteFile("site.yml", string(site))
	h.Env["PATH"] = filepath.Dir(h.WriteFile("bin/gh", "#!/bin/sh\ncp \"$4\" comment.md\n")) + ":" + h.Path()
	h.Env["KUBEGO_PLAN_KEY"] = "a key of sufficient length"
	reader := h.ServiceAccountKubeconfig(`[{apiGroups: ["*"], resources: ["*"], verbs: [get, list]}]`)
	job := func(kubeconfig, script string) *harness.Run {
		h.Env["KUBECONFIG"] = kubeconfig
		return h.Command("sh", "-ec", "cd '"+h.Dir+"'\n"+script)
	}

	job(reader, pullRequest).OK()
	assert.Contains(t, h.ReadFile("comment.md"), "release "+h.Namespace+"/cache")
	h.WriteFile("site.yml", string(site.with(t, "replicas: 2", "replicas: 3")))
	assert.Contains(t, job(h.Kubeconfig, merge).Stdout, "spec.replicas: planned 2, actual 3")
	assert.Empty(t, harness.Writes(h.Requests()))
	h.WriteFile("site.yml", string(site))
	assert.Contains(t, job(h.Kubeconfig, merge).OK().Stdout, "All that was planned was done.")

	job(reader, nightly).OK()
	h.Kubectl("scale", "deployment", "cache", "--replicas=0")
	drifted := job(reader, nightly)
	assert.Contains(t, drifted.Stdout, "spec.replicas: 0 -> 2")
	assert.NotZero(t, drifted.Code)
}
