package manifest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"kubego/module_utils/ansible"
)

func load(t *testing.T, content string) ([]map[string]any, error) {
	path := filepath.Join(t.TempDir(), "app.yml")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	documents, err := Source{Src: path}.Load(t.Context(), ansible.NewTask(""), Download{})
	if err != nil {
		return nil, err
	}
	documents, err = Defaults{APIVersion: "v1"}.Complete(documents)
	var objects []map[string]any
	for _, document := range documents {
		objects = append(objects, document.Object)
	}
	return objects, err
}

func TestFilesAsUsersSaveThem(t *testing.T) {
	const clean = "kind: A\nmetadata:\n  name: a\ntext: |\n  é😀\n  ---\n---\nkind: B\nmetadata:\n  name: a\n"
	want, err := load(t, clean)
	require.NoError(t, err)
	require.Len(t, want, 2)
	windows := strings.ReplaceAll(clean, "\n", "\r\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	require.NoError(t, err)
	const first, second = `{"kind": "A", "metadata": {"name": "a"},` + "\n\t" + `"text": "\u00e9\ud83d\ude00\n---\n"}`, `{"kind": "B", "metadata": {"name": "a"}}`
	for name, content := range map[string]string{
		"CRLF":       windows,
		"BOM":        "\ufeff" + clean,
		"UTF-16":     utf16,
		"separators": "# head\n---\n---\n{}\n--- # first\n" + strings.Replace(clean, "\n---\nkind", "\n...\n--- # second\nkind", 1) + "---\n# end",
		"anchors":    "kind: A\nmetadata: {<<: &m {name: a}}\ntext: \"é😀\\n---\\n\"\n--- {kind: B, metadata: {name: a}}",
		"JSON":       "\ufeff" + first + "\n" + second,
		"JSON list":  "[" + first + "," + second + "]",
		"kubectl":    `{"kind": "List", "items": [` + first + `, {"kind": "B", "metadata": {"name": "a", "uid": "u", "resourceVersion": "1", "creationTimestamp": "t"}}]}`,
	} {
		got, err := load(t, content)
		require.NoError(t, err, name)
		assert.Equal(t, want, got, name)
	}
}

func TestRefusals(t *testing.T) {
	laughs := "a0: &a0 [x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		laughs += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 8))
	}
	for want, content := range map[string]string{
		"app.yml, document 2: line 4: mapping values": "kind: A\n---\nkind: B\nname: a: marker\n",
		"quote a value that starts with *":            "kind: Secret\nstringData: {a: *marker}",
		"render the file as a template":               "kind: A\nname: {{ marker }}",
		"does not fit its tag":                        "kind: A\nname: !!int marker",
		"document 1 is not a dictionary":              "marker",
		"infinite":                                    "kind: A\nx: .inf",
		"it is vaulted":                               "$ANSIBLE_VAULT;1.1;AES256\n00",
		"aliases expand past the limit":               laughs,
		"with aliases expanded, its size exceeds":     "a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a, ", 70) + "]",
		"document 1: nesting exceeds the limit":       "a: " + strings.Repeat("[", 300) + strings.Repeat("]", 300),
		"nesting exceeds the limit of 200":            strings.Repeat("[", 100000),
		"exceeds the limit of 64 MiB":                 strings.Repeat(" ", MaxBytes+1),
	} {
		_, err := load(t, content)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "marker")
	}
}

func TestSyntaxErrorsNameTheirLine(t *testing.T) {
	for mistake, want := range map[string]string{
		"a: b: marker":            "mapping values are not allowed",
		"a: {b: c]":               "did not find expected ',' or '}'",
		"a: [b, , c]":             "did not find expected node content",
		"a: 'b' marker":           "did not find expected key",
		"a: @marker":              "quote a value that starts with @",
		"a: *marker":              "an alias has no anchor",
		"a: {{ marker }}":         "a key is not text",
		"a: !!int marker":         "does not fit its tag",
		"a: Z\xfcrich":            "not UTF-8",
		"a: \x1b[32mmarker\x1b[m": "control characters",
	} {
		for _, before := range []int{0, 1, 700} {
			_, err := load(t, strings.Repeat("kind: A\n", before)+mistake+"\nb: |\n  {{ *text }}\nc: ["+strings.Repeat("d,\n", 2000)+"]\n")
			require.ErrorContains(t, err, fmt.Sprintf("app.yml, document 1: line %d: ", before+1), mistake)
			assert.Contains(t, err.Error(), want)
			assert.NotContains(t, err.Error(), "marker")
		}
	}
	_, err := load(t, "{\"kind\": \"A\",\n \"city\": \"Z\xfcrich\"}")
	require.ErrorContains(t, err, "line 2: the text is not UTF-8")
}

func parse(name string, data []byte) ([]Document, error) {
	r := &reader{budget: MaxBytes}
	err := r.text(name, data)
	return r.documents, err
}

func TestObjectsWithNoSeparatorAreRefused(t *testing.T) {
	const object = "kind: A\nmetadata: {name: a}\n"
	_, err := load(t, object+"---\n"+object+object)
	require.ErrorContains(t, err, "document 2 has metadata twice")
}

func TestLikelyMistakesWarn(t *testing.T) {
	const object = "kind: A\nmetadata: {name: a}\n"
	for content, want := range map[string]string{
		"# the export failed\n":                "src holds no objects",
		"<<: {metadata: {name: b}}\n" + object: "^$",
		object + "on: 1\n":                     "unquoted key",
		object + "---\n" + object:              "^$",
	} {
		task, path := ansible.NewTask(""), filepath.Join(t.TempDir(), "app.yml")
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		_, err := Source{Src: path}.Load(t.Context(), task, Download{})
		require.NoError(t, err)
		assert.Regexp(t, want, strings.Join(task.Warnings(), "\n"))
	}
}

func TestHashedNames(t *testing.T) {
	for want, text := range map[string]string{
		"app-8fbtcmgg4h": `{kind: ConfigMap, metadata: {name: app}, data: {b: "é<", a: "1"}}`,
		"app-h784kd45d4": `{kind: ConfigMap, metadata: {name: app}}`,
		"app-hb9dg2b96g": `{kind: Secret, type: Opaque, metadata: {name: app}, data: {k: dg==}}`,
		"app":            `{kind: Service, metadata: {name: app}}`,
	} {
		documents, err := parse("test", []byte(text))
		require.NoError(t, err)
		AppendHash(ansible.NewTask(""), documents[0].Unstructured)
		assert.Equal(t, want, documents[0].GetName())
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"kind: List\nitems: [1]", "? [a]\n: b", "kind: A\nmetadata: 1", "- - a", "~: 1", "{\"a\": 1e999}", "a: !!timestamp 2020-01-01"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		documents, _ := parse("fuzz", []byte(text))
		documents, _ = Defaults{APIVersion: "v1", Kind: "A"}.Complete(documents)
		for _, document := range documents {
			assert.Equal(t, document.Unstructured, document.DeepCopy())
		}
	})
}
