package helm

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

// Version 0.2.0 of the collection wrote record.yaml for the chart beside it. Never write it anew.
func TestARecordOfTheLastReleaseIsUnchanged(t *testing.T) {
	h := harness.New(t)
	fixture := filepath.Join(h.Checkout, "tests/playbooks/helm/testdata/stored-0.2.0")
	record := filepath.Join(fixture, "record.yaml")
	h.Apply("{apiVersion: v1, kind: Namespace, metadata: {name: stored}}")
	h.Kubectl("apply", "-n", "stored", "-f", record)
	t.Cleanup(func() { h.Kubectl("delete", "-n", "stored", "-f", record) })

	// Only the record's label can tell of an edit to a subchart that renders the same.
	h.Command("/bin/cp", "-R", filepath.Join(fixture, "chart"), "edited").OK()
	h.WriteFile("edited/charts/db/README.md", "An edit\n")
	h.Vars["fixture"] = fixture
	res := h.Play(`
		- module_defaults:
		    kubego.core.helm:
		      name: shop
		      namespace: stored
		      values: {colour: blue, store: {versioned: true}}
		      set_values: [{value: size=1000000}]
		  block:
		    - {name: same, kubego.core.helm: {chart_ref: "{{ fixture }}/chart"}}
		    - {name: edited, kubego.core.helm: {chart_ref: ./edited}, check_mode: true}
	`)
	assert.False(t, res.Task("same").Changed(), res.Task("same").Text("change_reason"))
	assert.Equal(t, "1", res.Task("same").Get("status.revision"))
	assert.Equal(t, "the chart's content differs", res.Task("edited").Get("change_reason"))
	assert.Empty(t, harness.Writes(h.Requests()))
}
