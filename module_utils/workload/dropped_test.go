package workload

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/module_utils/ansible"
	"kubego/module_utils/kube"
	"kubego/module_utils/manifest"
	"kubego/module_utils/reconcile"
)

func TestEffectOfAPatch(t *testing.T) {
	parse := func(text string) map[string]any {
		documents, err := manifest.Dictionaries("test", []byte("{kind: Test, "+text+"}"))
		require.NoError(t, err)
		return documents[0]
	}
	for name, c := range map[string]struct {
		patch, before, after string
		want                 effect
	}{
		"stored":                   {"a: true", "", "a: true", effect{applied: []string{"a"}}},
		"dropped":                  {"a: {b: true}", "", "", effect{dropped: []string{"a.b"}}},
		"false is stored as unset": {"a: false", "a: true", "", effect{}},
		"someone was quicker":      {"a: true", "a: true", "a: true", effect{}},
		"someone removed it first": {"a: null", "", "", effect{}},
		"rewritten":                {"a: nginx", "a: redis", "a: mirror/nginx", effect{}},
		"null removes":             {"a: null", "a: 1", "", effect{applied: []string{"a"}}},
		"merge keeps the rest":     {"a: {b: 1}", "a: {c: 1}", "a: {b: 1, c: 1}", effect{applied: []string{"a.b"}}},
		"replace does not":         {"a: {$patch: replace, b: 1}", "a: {c: 1}", "a: {b: 1, c: 1}", effect{[]string{"a.b"}, []string{"a.c"}}},
		"inside a list":            {"a: [{b: 1, c: 1}]", "a: [{b: 2, c: 2}]", "a: [{b: 1, c: 2}]", effect{[]string{"a[0].b"}, []string{"a[0].c"}}},
		"a longer list":            {"a: [1, 2]", "a: [1]", "a: [1]", effect{dropped: []string{"a"}}},
	} {
		var got effect
		got.compare("", parse(c.patch), parse(c.before), parse(c.after), false)
		assert.Equal(t, c.want, got, name)
	}
}

func TestDroppedWriteFailsOrWarns(t *testing.T) {
	object := func(cause, image, replicas string) *kube.Object {
		return &kube.Object{Object: map[string]any{"metadata": map[string]any{"cause": cause}, "spec": map[string]any{"image": image, "replicas": replicas}}}
	}
	for name, c := range map[string]struct {
		after        *kube.Object
		fails, warns bool
	}{
		"all stored":              {object("new", "new", "new"), false, false},
		"nothing stored":          {object("old", "old", "old"), true, false},
		"only metadata stored":    {object("new", "old", "old"), true, false},
		"part of the spec stored": {object("new", "new", "old"), false, true},
		"only the spec stored":    {object("old", "new", "new"), false, true},
	} {
		task := ansible.NewTask("")
		err := checkStored(task, Change{reconcile.Outcome{Before: object("old", "old", "old"), After: c.after}, object("new", "new", "new").Object})
		assert.Equal(t, c.fails, err != nil, name)
		assert.Equal(t, c.warns, len(task.Warnings()) > 0, name)
	}
}
