package ansible

import (
	"fmt"
	"io/fs"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type backend struct {
	Host   string `opt:"host" env:"SAMPLE_BACKEND"`
	Socket string `opt:"socket" env:"SAMPLE_SOCKET"`
	Port   int    `opt:"port"`
	Tries  int    `opt:"tries" default:"3"`
}

type balancer struct {
	Mode     string    `opt:"mode,secret"`
	Name     string    `opt:"name"`
	ID       int       `opt:"id"`
	Main     backend   `opt:"main"`
	Spare    *backend  `opt:"spare"`
	Backends []backend `opt:"backends"`
}

func TestRules(t *testing.T) {
	exclusive := func(names ...string) Rules { return Rules{MutuallyExclusive: [][]string{names}} }
	oneOfIf := Rules{RequiredOneOfIf: []RequiredIf{{"main.tries", "3", []string{"main.host", "main.socket"}}}}
	for _, c := range []struct {
		rules      Rules
		args, want string
	}{
		{
			exclusive("backends.host", "backends.socket"), `{"backends": [{"host": "a", "socket": "b"}, {"host": "a"}]}`,
			"parameters are mutually exclusive: host|socket found in backends",
		},
		{exclusive("backends.host", "backends.socket"), `{"backends": [{"socket": "b"}, {"host": "a"}]}`, ""},
		{exclusive("name", "backends.host"), `{"name": "a", "backends": [{"host": "a"}, {}]}`, "parameters are mutually exclusive: name|backends.host"},
		{
			Rules{RequiredTogether: [][]string{{"backends.host", "backends.port"}}}, `{"backends": [{"host": "a"}, {}]}`,
			"parameters are required together: host, port found in backends",
		},
		{Rules{RequiredOneOf: [][]string{{"name", "id"}}}, `{}`, "one of the following is required: name, id"},
		{Rules{RequiredIf: []RequiredIf{{"mode", "marker", []string{"name"}}}}, `{"mode": "marker"}`, "mode is ******** but all of the following are missing: name"},
		{Rules{RequiredIf: []RequiredIf{{"mode", "marker", []string{"name"}}}}, `{"mode": "other"}`, ""},
		{oneOfIf, `{"main": {}}`, "tries is 3 but any of the following are missing: host, socket found in main"},
		{oneOfIf, `{"main": {"socket": "a"}}`, ""},
		{oneOfIf, `{}`, ""},
	} {
		module := moduleOf[balancer]()
		module.spec.Rules = c.rules
		require.NoError(t, module.Check())
		if got := resultOf(t, module, c.args); c.want == "" {
			assert.NotContains(t, got, "failed", c.args)
		} else {
			assert.Contains(t, got, `"msg":"`+c.want+`"`)
		}
	}
}

func TestRulesNameRealSubOptions(t *testing.T) {
	for want, rules := range map[string]Rules{
		"main.hots is not the main name":         {MutuallyExclusive: [][]string{{"main.hots", "name"}}},
		"name, main.host have different parents": {RequiredBy: map[string][]string{"name": {"main.host"}}},
	} {
		module := moduleOf[balancer]()
		module.spec.Rules = rules
		assert.ErrorContains(t, module.Check(), want)
	}
}

func TestAnOmittedStruct(t *testing.T) {
	t.Setenv("SAMPLE_BACKEND", "from-env")
	task, got := NewTask("sample"), balancer{}
	require.NoError(t, task.Bind(nil, &got, Rules{}))
	assert.Equal(t, balancer{Main: backend{Host: "from-env", Tries: 3}}, got)
	assert.False(t, task.Given("main"))
	assert.Contains(t, string(task.Render(nil, nil)), `"main":null`)

	t.Setenv("SAMPLE_SOCKET", "from-env")
	assert.ErrorContains(t, task.Bind(nil, &got, Rules{MutuallyExclusive: [][]string{{"main.host", "main.socket"}}}), "mutually exclusive")
}

func TestASubOptionIsGivenIfAnyItemHasIt(t *testing.T) {
	task := NewTask("sample")
	require.NoError(t, task.Bind(map[string]any{"backends": []any{"port=80", "host=a"}}, &balancer{}, Rules{}))
	assert.True(t, task.Given("backends.port"))
	assert.False(t, task.Given("backends.socket"))
}

func TestARulesValueIsReadAsTheOptionIs(t *testing.T) {
	module := moduleOf[struct {
		TTL    time.Duration `opt:"ttl"`
		Mode   fs.FileMode   `opt:"mode"`
		Status string        `opt:"status" choices:"True,False,Unknown"`
		Name   string        `opt:"name"`
	}]()
	requireNameIf := func(option, value string) {
		module.spec.Rules.RequiredIf = []RequiredIf{{option, value, []string{"name"}}}
	}
	for _, c := range []struct{ option, value, equal, other string }{
		{"ttl", "60", "1m", "1h"}, {"mode", "600", "0600", "0644"}, {"status", "true", "True", "False"},
	} {
		requireNameIf(c.option, c.value)
		require.NoError(t, module.Check())
		assert.Contains(t, resultOf(t, module, fmt.Sprintf(`{%q: %q}`, c.option, c.equal)), "are missing: name")
		assert.NotContains(t, resultOf(t, module, fmt.Sprintf(`{%q: %q}`, c.option, c.other)), "failed")

		requireNameIf(c.option, "typo")
		assert.ErrorContains(t, module.Check(), c.option+` can never be "typo"`)
	}
}
