package ansible

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDeprecationNotices(t *testing.T) {
	type item struct {
		Old  string `opt:"old" deprecated:"2031-12-31"`
		Size string `opt:"size" deprecatedaliases:"length=3.0.0"`
	}
	var options struct {
		Force bool   `opt:"force" default:"false" deprecated:"2.0.0"`
		Name  string `opt:"name" aliases:"title" deprecatedaliases:"label=2.0.0"`
		Items []item `opt:"items"`
	}
	notices := func(args string) string {
		task := NewTask("sample")
		values, err := task.parseArgs([]byte(`{"_ansible_module_name": "acme.tools.sample", ` + args + `}`))
		require.NoError(t, err)
		require.NoError(t, task.Bind(values, &options, Rules{}))
		var result map[string]json.RawMessage
		require.NoError(t, json.Unmarshal(task.Render(nil, nil), &result))
		return string(result["deprecations"])
	}
	assert.Empty(t, notices(`"title": "a", "force": null, "items": [{"size": 1}]`))
	assert.JSONEq(t, `[
		{"msg": "Param 'force' is deprecated. See the module docs for more information", "version": "2.0.0", "collection_name": "acme.tools"},
		{"msg": "Alias 'label' is deprecated. See the module docs for more information", "version": "2.0.0", "collection_name": "acme.tools"},
		{"msg": "Param 'items[\"old\"]' is deprecated. See the module docs for more information", "date": "2031-12-31", "collection_name": "acme.tools"},
		{"msg": "Alias 'items[1].length' is deprecated. See the module docs for more information", "version": "3.0.0", "collection_name": "acme.tools"}
	]`, notices(`"label": "b", "force": false, "items": [{"old": 1}, {"old": 2, "length": 3}]`))
	assert.Equal(t, "b", options.Name)
}

func TestADeprecatedModuleSaysWhenAndWhy(t *testing.T) {
	module := moduleOf[sample]()
	module.spec.Deprecated = &Deprecation{Removal: "soon"}
	assert.ErrorContains(t, module.Check(), `and has "soon"`)
	assert.ErrorContains(t, module.Check(), "it needs Why and Alternative")
}

func TestANoticeHidesWhatIsConcealedLater(t *testing.T) {
	task := NewTask("sample")
	task.Deprecate("2.0.0", "the form %q is deprecated", "marker")
	task.Conceal("marker")
	assert.Contains(t, string(task.Render(nil, nil)), `the form \"********\" is deprecated`)
}

func TestAPluginCannotDeprecateAnOption(t *testing.T) {
	module := withField[string](`opt:"a" deprecated:"2.0.0"`)
	require.NoError(t, module.Check())
	module.lenient = true
	assert.ErrorContains(t, module.Check(), "only a module gives deprecation notices")
}
