package k8s_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestTemplateTakesAFolderOrAGlob(t *testing.T) {
	h := harness.New(t)
	for file, name := range map[string]string{"a.yml.j2": "a", "b/c.yaml": "c", "d.j2": "d", ".e.yml": "hidden", "nginx.conf.j2": "other"} {
		h.WriteFile("templates/shop/"+file, configMap(`"{{ '`+name+`' }}"`))
	}
	h.WriteFile("templates/none/README", "")
	run := play(h, `
		- {name: "converges: folder", kubego.core.k8s: {template: shop/}}
		- {name: glob, kubego.core.k8s: {template: [{path: "shop/?.*j2", trim_blocks: true}]}}
		- {name: "fails: no match", kubego.core.k8s: {template: "shop/*.json"}}
		- {name: "fails: no manifest", kubego.core.k8s: {template: none}}
		- {name: "fails: empty path", kubego.core.k8s: {template: [""]}}`)
	assert.Equal(t, []any{"a", "c", "d"}, run.Task("folder").Get("result.results.*.result.metadata.name"))
	assert.Equal(t, []any{"a", "d"}, run.Task("glob").Get("result.results.*.result.metadata.name"))
	assert.Contains(t, run.Task("no match").Msg(), "shop/*.json has no manifest files")
	assert.Contains(t, run.Task("no manifest").Msg(), "none has no manifest files")
	assert.Contains(t, run.Task("empty path").Msg(), "empty path")
}
