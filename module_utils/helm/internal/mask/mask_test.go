package mask

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
	"helm.sh/helm/v3/pkg/release"
	"sigs.k8s.io/yaml"

	"kubego/module_utils/ansible"
)

type tree = map[string]any

func parse(t *testing.T, text string) (parsed tree) {
	require.NoError(t, yaml.Unmarshal([]byte(strings.ReplaceAll(text, "STARS", ansible.Stars)), &parsed))
	return parsed
}

func shown(m *Mask, value any) string {
	return fmt.Sprint(m.Diff(ansible.Diff{After: tree{"a": value}}).After.(tree)["a"])
}

func TestAValueIsFoundHoweverATemplateWritesIt(t *testing.T) {
	templates := []string{
		`$v`, `quote $v`, `squote $v`, `toJson $v`, `toJson $v | quote | quote`, `toRawJson $v`, `dict "a" (dict "b" $v) | toYaml`, `toToml (dict "a" $v)`,
		`nindent 6 $v`, `urlquery $v`, `html $v`, `js $v`, `printf "%+q" $v`, `replace "'" "'\\''" $v`, `replace "'" "'\"'\"'" $v`, `b64enc $v`,
		`printf "u:%s" $v | b64enc`, `printf "us:%s!" $v | b64enc | printf "https://host/x/%s"`, `printf "use:%s" $v | b64enc | dict "auth" | toJson | b64enc`,
		`dict "a" $v | toJson | b64enc`, `printf "%s%s" (repeat 50 "-") $v | b64enc | wrapWith 76 "\n" | nindent 2`,
	}
	for _, secret := range []string{
		"zq", "zqzq", "zq'zq\"zq\\zq", "zq@zq/zq:zq?zq&zq=zq#zq%zq+zq zq", "<zq>é😀zq\x01zq", "zq: zq\n  zq\n\nzq\n", strings.Repeat("zqz qzq ", 300),
	} {
		m := &Mask{}
		m.AddVaulted(tree{"v": secret})
		for _, template := range templates {
			c := &chart.Chart{Metadata: &chart.Metadata{Name: "c"}, Templates: []*chart.File{{Name: "t", Data: []byte("{{ $v := .Values.v }}open {{ " + template + " }} open")}}}
			rendered, err := engine.Render(c, chartutil.Values{"Values": tree{"v": secret}})
			require.NoError(t, err)
			if len(secret) < minAnywhere && strings.Contains(template, "https:") {
				continue // so short a text is not looked for in what only may be base64
			}
			masked := shown(m, rendered["c/t"])
			assert.Regexp(t, `(?s)^open .*\*{8}.* open$`, masked, "%.40q by %s", secret, template)
			assert.NotContains(t, masked, "zq", "%.40q by %s", secret, template)
		}
	}
}

func TestWhatAValueMasks(t *testing.T) {
	for name, c := range map[string]struct {
		value, field any
		want         string
	}{
		"inside a word":          {"hunter", "xhunter2", "xSTARS2"},
		"a short one as a word":  {"pw", "pw, pwd", "STARS, pwd"},
		"only punctuation":       {"!@#$", "a!@#$b !@", "aSTARSb !@"},
		"a number":               {4711.0, int64(4711), "STARS"},
		"a large number":         {12345678.0, "1.2345678e+07 12345678", "STARS STARS"},
		"a line":                 {"first\nsecond\n}", "# second }", "# STARS }"},
		"a URL's password":       {"db://me:hunter@host/app", "me hunter", "me STARS"},
		"decoded":                {base64.StdEncoding.EncodeToString([]byte("hunter")), "is hunter", "is STARS"},
		"in a list":              {[]any{tree{"key": "hunter"}}, "key=hunter", "key=STARS"},
		"no boolean":             {true, "true", "true"},
		"nothing for empty text": {" ", "a b", "a b"},
	} {
		m := &Mask{}
		m.AddVaulted(tree{"v": c.value})
		assert.Equal(t, strings.ReplaceAll(c.want, "STARS", ansible.Stars), shown(m, c.field), name)
	}
}

func TestAMaskedDiffStillShowsWhatChanges(t *testing.T) {
	for name, c := range map[string]struct{ before, after, wantBefore, wantAfter string }{
		"a new password":       {"a: x old-pw", "a: x new-pw", "a: x STARS (before)", "a: x STARS (after)"},
		"text around it":       {"a: x new-pw", "a: z new-pw", "a: x STARS", "a: z STARS"},
		"swapped":              {"a: old-pw new-pw", "a: new-pw old-pw", "a: 'STARS STARS (before)'", "a: 'STARS STARS (after)'"},
		"set by hand":          {`a: "x\npw=hand"`, `a: "x\npw=new-pw"`, `a: "x\nSTARS (before)"`, `a: "x\npw=STARS (after)"`},
		"added":                {"{}", "a: {b: new-pw, c: null}", "{}", "a: {b: 'STARS', c: null}"},
		"another type":         {"a: [old-pw]", "a: {b: new-pw}", "a: ['STARS']", "a: {b: 'STARS'}"},
		"keys":                 {"old-pw: 1", "new-pw: 1", "'STARS (2)': 1", "'STARS': 1"},
		"an item that moves":   {"a: [new-pw, b]", "a: [c, new-pw, b]", "a: ['STARS', b]", "a: [c, 'STARS', b]"},
		"items by their names": {"a: [{name: p, v: old-pw}]", "a: [{name: q}, {name: p, v: new-pw}]", "a: [{name: p, v: 'STARS (before)'}]", "a: [{name: q}, {name: p, v: 'STARS (after)'}]"},
		"an object's field":    {"data: {a.b: {x: 1}, c: 1}", "data: {a.b: {x: 2}, c: 2}", "data: {a.b: 'STARS (before)', c: 1}", "data: {a.b: 'STARS (after)', c: 2}"},
		"an item that shifts":  {"env: [{name: a, value: x}]", "env: [{name: b}, {name: a, value: x}]", "env: [{name: a, value: 'STARS'}]", "env: [{name: b}, {name: a, value: 'STARS'}]"},
	} {
		m := &Mask{}
		m.AddVaulted(tree{"old": "old-pw", "new": "new-pw"})
		require.NoError(t, m.AddFields([]string{"data[a.b]", "env[0].value"}))
		before := parse(t, c.before)
		masked := m.Diff(ansible.Diff{Before: before, After: parse(t, c.after)})
		assert.Equal(t, ansible.Diff{Before: parse(t, c.wantBefore), After: parse(t, c.wantAfter)}, masked, name)
		assert.Equal(t, parse(t, c.before), before, name)
	}
}

func TestLaterTasksMaskWhatARevisionHid(t *testing.T) {
	const everything = "vaulted listed plain"
	deploy := func(m *Mask, given, stored string, history ...*release.Release) *release.Release {
		revision := &release.Release{Config: parse(t, stored)}
		m.AddGiven(parse(t, given))
		m.AddHistory(history)
		m.AddNew(revision, append(history, nil)[0])
		return revision
	}
	visible := func(m *Mask) string { return strings.ReplaceAll(shown(m, everything), ansible.Stars, "-") }
	const values = "{db: {password: vaulted, host: plain}, tokens: [listed]}"
	m := &Mask{}
	m.AddVaulted(parse(t, "db: {password: vaulted}"))
	require.NoError(t, m.AddFields([]string{"tokens[0]", "tokns"}))
	first := deploy(m, values, values)
	assert.Equal(t, "- - plain", visible(m))
	assert.Equal(t, []string{"tokns"}, m.Unmatched())
	labels, err := json.Marshal(first.Labels)
	require.NoError(t, err)
	assert.NotRegexp(t, "vaulted|listed|password", string(labels))

	m = &Mask{}
	m.AddHistory([]*release.Release{first})
	assert.Equal(t, "- - plain", visible(m), "a rollback or an uninstall")

	m = &Mask{}
	assert.Equal(t, first.Labels, deploy(m, "{}", values, first).Labels, "reuse_values")
	assert.Equal(t, "- - plain", visible(m), "reuse_values")

	m = &Mask{}
	assert.Empty(t, deploy(m, values, values, first).Labels, "given in the open")
	assert.Equal(t, everything, visible(m), "given in the open")

	m = &Mask{}
	m.AddVaulted(parse(t, "db: {password: another}"))
	const fewer = "db: {password: another, host: elsewhere}"
	deploy(m, fewer, fewer, &release.Release{Config: first.Config})
	assert.Equal(t, "- - plain", visible(m), "after a revision with no label")
}
