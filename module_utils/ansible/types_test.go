package ansible

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type typed struct {
	Labels  map[string]string   `opt:"labels"`
	Limits  map[string]*uint8   `opt:"limits"`
	Groups  map[string][]string `opt:"groups"`
	Rows    [][]int16           `opt:"rows"`
	Size    uint64              `opt:"size"`
	Offset  int64               `opt:"offset"`
	Ratio   float32             `opt:"ratio"`
	Timeout time.Duration       `opt:"timeout" default:"1m30s"`
	Pauses  []time.Duration     `opt:"pauses"`
	Modes   []fs.FileMode       `opt:"modes"`
	Paths   []string            `opt:"paths,path"`
	Home    string              `opt:"home,path" default:"~/app"`
}

func bindTo[O any](t *testing.T, input string) (O, error) {
	var options O
	args, err := decodeObject([]byte(input))
	require.NoError(t, err)
	err = NewTask("sample").Bind(args, &options, Rules{})
	return options, err
}

func resultOf(t *testing.T, module Module, input string) string {
	args, err := decodeObject([]byte(input))
	require.NoError(t, err)
	output, err := module.Run(t.Context(), Input{Args: args, DiffMode: true})
	require.NoError(t, err)
	return string(output)
}

func TestTypesBind(t *testing.T) {
	t.Setenv("HOME", "/home/me")
	got, err := bindTo[typed](t, `{"labels": {"a": "b", "n": 1}, "limits": {"cpu": "255", "none": null}, "groups": "a=b", "rows": [[1, -2], []],
		"size": 18446744073709551615, "ratio": 0.5, "pauses": [30, "1.5", "250ms", 0], "modes": ["0644", "755", 420, "4750", "0o600"], "paths": ["~/a"]}`)
	require.NoError(t, err)
	assert.Equal(t, typed{
		Labels: map[string]string{"a": "b", "n": "1"}, Limits: map[string]*uint8{"cpu": new(uint8(255)), "none": nil}, Groups: map[string][]string{"a": {"b"}},
		Rows: [][]int16{{1, -2}, {}}, Size: math.MaxUint64, Ratio: 0.5, Timeout: 90 * time.Second,
		Pauses: []time.Duration{30 * time.Second, 1500 * time.Millisecond, 250 * time.Millisecond, 0},
		Modes:  []fs.FileMode{0o644, 0o755, 0o644, fs.ModeSetuid | 0o750, 0o600}, Paths: []string{"/home/me/a"}, Home: "/home/me/app",
	}, got)
}

func TestDefaultsAreDocumentedAsWritten(t *testing.T) {
	var defaults []string
	for _, option := range moduleOf[typed]().describe().Options {
		if option.Default != nil {
			defaults = append(defaults, fmt.Sprint(option.Type, " ", option.Default))
		}
	}
	assert.Equal(t, []string{"str 1m30s", "path ~/app"}, defaults)
}

func TestValuesThatDoNotFit(t *testing.T) {
	for input, want := range map[string]string{
		`{"labels": {"a": {}}}`:           "argument 'labels.a' must be a string, got a dictionary",
		`{"labels": {"a": null}}`:         "argument 'labels.a' must be a string, got null",
		`{"limits": {"a": 256}}`:          "argument 'limits.a' is out of range: 256",
		`{"size": -1}`:                    "argument 'size' is out of range: -1",
		`{"offset": 9223372036854775808}`: "out of range",
		`{"ratio": 1e39}`:                 "out of range",
		`{"timeout": "soon"}`:             "must be a number of seconds, or a duration",
		`{"timeout": -1}`:                 "must be a number of seconds",
		`{"timeout": 99999999999}`:        "must be a number of seconds",
		`{"modes": [644]}`:                "must be an octal mode in quotes",
		`{"modes": [400]}`:                "must be an octal mode in quotes",
		`{"modes": ["u=rw"]}`:             "must be an octal mode in quotes",
		`{"modes": ["10644"]}`:            "must be an octal mode in quotes",
	} {
		_, err := bindTo[typed](t, input)
		assert.ErrorContains(t, err, want, input)
	}
}

type secrets struct {
	PIN     uint32            `opt:"pin,secret"`
	Factor  float64           `opt:"factor,secret"`
	Headers map[string]string `opt:"headers,secret"`
	Vault   map[string]any    `opt:"vault,secret"`
	Any     any               `opt:"any,secret"`
	Logins  []sampleInner     `opt:"logins,secret"`
	Word    string            `opt:"word,secret"`
}

func TestSecretsOfAnyTypeAreMaskedEverywhere(t *testing.T) {
	type result struct {
		Copy any    `json:"copy"`
		Text string `json:"text"`
	}
	run := func(_ context.Context, task *Task, o *secrets) (result, error) {
		text := fmt.Sprint(*o)
		task.Warn("%s", text)
		task.SetChanged()
		task.AddDiff(Diff{Before: o.PIN, After: o})
		return result{o, text}, errors.New(text)
	}
	for _, longText := range []bool{false, true} {
		got := resultOf(t, Define(Spec{Name: "sample", LongText: longText}, run), `{"pin": "077701", "factor": 77702.50, "headers": {"a": "marker-a", "b": 77703},
			"vault": "{'deep': [{'a': 'marker-b', 'b': -77704, 'on': True}]}", "any": [77705777057770577705777057], "logins": [{"key": "marker-c"}]}`)
		assert.NotRegexp(t, `marker|7770`, got)
		assert.Contains(t, got, `"PIN":"`+Hidden+`"`)
		assert.Contains(t, got, `"on":true`)
	}
}

func TestRefusedSecretsAreNotShown(t *testing.T) {
	for _, input := range []string{`{"pin": 77707770777}`, `{"pin": "7770x"}`, `{"headers": {"7770": []}}`, `{"logins": "7770"}`} {
		got := resultOf(t, moduleOf[secrets](), input)
		assert.Contains(t, got, `"failed":true`)
		assert.NotContains(t, got, "7770")
	}
}

func TestMaskingLeavesOtherNumbers(t *testing.T) {
	task := NewTask("sample")
	task.changes.detail = withFields
	args, err := decodeObject([]byte(`{"word": 8080, "pin": 0}`))
	require.NoError(t, err)
	require.NoError(t, task.Bind(args, &secrets{}, Rules{}))
	task.SetChanged()
	task.AddChange(Change{Action: Created, Fields: []Field{{Path: "pin", After: 0}}})
	got := string(task.Render(map[string]any{"port": 8080, "count": 10, "rc": 0}, nil))
	for _, want := range []string{`"port":8080`, `"count":10`, `"rc":0`, `"action":0`, `{"path":"pin","after":"` + Hidden + `"}`} {
		assert.Contains(t, got, want)
	}
}

func TestSizesAndJSON(t *testing.T) {
	type options struct {
		Disk  Bytes `opt:"disk" default:"1.5GB"`
		Speed Bits  `opt:"speed"`
		Body  JSON  `opt:"body,secret"`
	}
	got, err := bindTo[options](t, `{"speed": "10Mb", "body": {"b": "<marker>", "a": [12345678901234567890]}}`)
	require.NoError(t, err)
	assert.Equal(t, options{Disk: 3 << 29, Speed: 10 << 20, Body: `{"a":[12345678901234567890],"b":"<marker>"}`}, got)
	assert.NotContains(t, resultOf(t, moduleOf[options](), `{"body": {"b": "marker"}}`), "marker")
	assert.Equal(t, "1.5GB", moduleOf[options]().describe().Options[0].Default)
	for input, want := range map[string]string{`{"disk": "1Mb"}`: "such as 512K or 1.5GB", `{"disk": "8E"}`: "out of range", `{"body": 1}`: "must be JSON text"} {
		_, err := bindTo[options](t, input)
		assert.ErrorContains(t, err, want)
	}
}
