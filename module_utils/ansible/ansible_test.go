package ansible

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type sampleInner struct {
	Key   string `opt:"key,required"`
	Token string `opt:"token,secret" env:"SAMPLE_TOKEN"`
}

type sampleShared struct {
	Host string `opt:"host" env:"SAMPLE_HOST,SAMPLE_SERVER"`
}

type sample struct {
	State  string         `opt:"state" default:"present" choices:"present,absent"`
	Status string         `opt:"status" choices:"True,False,Unknown"`
	Name   string         `opt:"name" aliases:"title"`
	Count  *int32         `opt:"count"`
	Ratio  float64        `opt:"ratio"`
	Wait   bool           `opt:"wait"`
	Path   string         `opt:"path,path"`
	Tags   []string       `opt:"tags"`
	Values map[string]any `opt:"values,private"`
	Inner  *sampleInner   `opt:"inner"`
	Items  []sampleInner  `opt:"items"`
	Raw    any            `opt:"raw"`
	sampleShared
}

var sampleRules = Rules{
	MutuallyExclusive: [][]string{{"name", "path"}},
	RequiredIf:        []RequiredIf{{"state", "absent", []string{"name"}}},
	RequiredBy:        map[string][]string{"ratio": {"count"}},
}

func bind(input string) (*Task, sample, error) {
	task := NewTask("sample")
	var options sample
	args, err := task.parseArgs([]byte(input))
	if err == nil {
		err = task.Bind(args, &options, sampleRules)
	}
	return task, options, err
}

func TestStringsAreCoerced(t *testing.T) {
	t.Setenv("HOME", "/home/me")
	t.Setenv("SAMPLE_SERVER", "from-env")
	task, got, err := bind(`{"count": " 3.0", "ratio": "0.5", "wait": "yes", "status": false, "path": "~/$SAMPLE_SERVER/$UNSET_VARIABLE", "tags": "a=b,c=d",
		"values": "{'a': None, 'b': [True, 'it\\'s (None)', 12345678901234567890]}", "inner": "key='two words'", "items": [{"key": 1}], "state": null,
		"_ansible_check_mode": true, "_ansible_anything": 1}`)
	require.NoError(t, err)
	assert.Equal(t, sample{
		State: "present", Status: "False", Count: new(int32(3)), Ratio: 0.5, Wait: true, Path: "/home/me/from-env/$UNSET_VARIABLE", Tags: []string{"a=b", "c=d"},
		Values: map[string]any{"a": nil, "b": []any{true, "it's (None)", json.Number("12345678901234567890")}},
		Inner:  &sampleInner{Key: "two words"}, Items: []sampleInner{{Key: "1"}}, sampleShared: sampleShared{Host: "from-env"},
	}, got)
	assert.True(t, task.CheckMode)
	assert.True(t, task.Given("inner.key"))
	assert.False(t, task.Given("state"))
}

func TestAResultCanReportAChangeButNotHideOne(t *testing.T) {
	type result struct {
		Changed bool `json:"changed"`
	}
	assert.JSONEq(t, `{"changed": false}`, string(NewTask("a").Render(result{}, nil)))
	assert.JSONEq(t, `{"changed": true}`, string(NewTask("a").Render(result{true}, nil)))
	task := NewTask("a")
	task.SetChanged()
	assert.JSONEq(t, `{"changed": true}`, string(task.Render(result{}, nil)))
}

func TestRefusalsLeaveOutPrivateValues(t *testing.T) {
	type login struct {
		PIN int `opt:"pin"`
	}
	module := moduleOf[struct {
		Level  string  `opt:"level,private" choices:"a,b"`
		Logins []login `opt:"logins,private"`
	}]()
	for _, args := range []string{`{"level": "marker"}`, `{"logins": [{"pin": "marker"}]}`} {
		assert.Regexp(t, `got:? other text"`, resultOf(t, module, args))
	}
}

func TestAliasWinsWithAWarning(t *testing.T) {
	task, got, err := bind(`{"name": "a", "title": "b"}`)
	require.NoError(t, err)
	assert.Equal(t, "b", got.Name)
	assert.Contains(t, string(task.Render(nil, nil)), "Both option name and its alias title are set.")
}

func TestRefusals(t *testing.T) {
	for input, want := range map[string]string{
		`{"nam": "marker"}`:                  "Unsupported parameters for (sample) module: nam. Did you mean 'name'",
		`{"inner": {"kee": 1}}`:              "inner.kee. Did you mean 'key'",
		`{"inner": {}}`:                      "missing required arguments: key found in inner",
		`{"state": "gone"}`:                  "value of state must be one of: present, absent, got: gone",
		`{"state": "absent"}`:                "state is absent but all of the following are missing: name",
		`{"title": "a", "path": "b"}`:        "parameters are mutually exclusive: name|path",
		`{"ratio": 1}`:                       "missing parameter(s) required by 'ratio': count",
		`{"count": 1.5}`:                     "argument 'count' must be an integer, got '1.5'",
		`{"count": 3000000000}`:              "out of range",
		`{"wait": "maybe"}`:                  "must be a boolean",
		`{"name": {"a": "marker"}}`:          "must be a string, got a dictionary",
		`{"values": "marker"}`:               "must be a dictionary",
		`{"tags": [null]}`:                   "must be a string, got null",
		`{} {}`:                              "more text follows",
		`{"raw":` + strings.Repeat("[", 300): "nesting exceeds the limit of 200",
	} {
		task, _, err := bind(input)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, string(task.Render(nil, err)), "marker")
	}
}

func TestMasking(t *testing.T) {
	t.Setenv("SAMPLE_TOKEN", `tok"en-marker`)
	task, _, err := bind(`{"inner": {"key": "k"}, "host": "https://me:url%2Dmarker@example.com", "values": {"a": "private-marker"}}`)
	require.NoError(t, err)
	task.Conceal("asked-for", "on")
	task.Warn("%s", "YXNrZWQtZm9y is on")
	var got map[string]any
	data := task.Render(map[string]any{"whole": `tok"en-marker`, "part": []any{"a url-marker"}, "data": "asked-for"}, errors.New(`bad asked-for at ftp://a:other-marker@b, "tok\"en-marker"`))
	require.NoError(t, json.Unmarshal(data, &got))
	assert.NotContains(t, string(data), "marker")
	assert.Equal(t, Hidden, got["whole"])
	assert.Equal(t, []any{"a ********"}, got["part"])
	assert.Equal(t, "asked-for", got["data"])
	assert.Equal(t, `bad ******** at ftp://a:********@b, "********"`, got["msg"])
	assert.Equal(t, []any{"******** is on"}, got["warnings"])
}

func TestTokenInPlaceOfAUser(t *testing.T) {
	assert.Equal(t, []string{"a-token-of-twenty-or-more"}, URLPasswords("https://a-token-of-twenty-or-more@example.com/repo"))
	assert.Empty(t, URLPasswords("https://git@example.com/repo"))
}

func TestPasswordWithASlash(t *testing.T) {
	assert.Subset(t, URLPasswords("https://me:1abc/def@example.com/repo"), []string{"1abc/def", "1abc"})
	for _, address := range []string{"https://example.com:8443/a@b", "https://[::1]:8443/a@b", "oci://example.com/app:1.0@sha256:00"} {
		assert.Empty(t, URLPasswords(address))
	}
}

func TestTokenInAQuery(t *testing.T) {
	task, _, err := bind(`{"host": "https://example.com/app.yml?ref=a-long-branch-name&X-Amz-Signature=signed%2Dmarker&token=1"}`)
	require.NoError(t, err)
	result := string(task.Render(nil, errors.New("signed-marker has expired")))
	assert.NotContains(t, result, "marker")
	assert.Contains(t, result, "a-long-branch-name")
	assert.Contains(t, string(task.Render(map[string]any{"stdout": "signed-marker"}, nil)), `"stdout":"signed-marker"`)
}

func TestAnyEndGivesAResult(t *testing.T) {
	_, err := supervise(t.Context(), 0, func() (any, error) { panic("boom") })
	require.ErrorContains(t, err, "internal error, please report it: boom")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = supervise(ctx, time.Millisecond, func() (any, error) { <-t.Context().Done(); return nil, nil })
	require.ErrorContains(t, err, "did not stop in time")

	task := NewTask("sample")
	task.SetChanged()
	assert.Regexp(t, `"changed":true,"failed":true,"msg":"cannot encode`, string(task.Render(map[string]any{"a": make(chan int)}, nil)))
}

func FuzzArguments(f *testing.F) {
	for _, seed := range []string{
		`{"name": "\u0085\ud83d\ude00", "raw": {"__ansible_type": "\"__ansible_type\":"}}`, "{\"name\": \"\xff\"}", `{"_kubego": "e30="}`, `[`, `null`,
		`{"inner": {"key": "\"", "token": "\\"}, "tags": "['a', \"b\"]"}`, `{"values": "{'a': '\\x", "inner": "key=\\"}`, `{"items": ["key=a"], "path": "~nobody"}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input string) {
		task, options, err := bind(input)
		data := task.Render(map[string]any{"echo": options.Raw}, err)
		var result map[string]any
		require.NoError(t, json.Unmarshal(data, &result))
		assert.Equal(t, err != nil, result["failed"] == true)
		assert.False(t, strings.ContainsFunc(string(data), func(r rune) bool { return r > unicode.MaxASCII }))
	})
}
