package jsonkey

import (
	"os"
	"path/filepath"
	"testing"

	"kubego/module_utils/ansible/ansibletest"
)

type args = ansibletest.Args

// onFile saves text in a new file, and points the task at it.
func onFile(t *testing.T, text string, task args) args {
	path := filepath.Join(t.TempDir(), "settings.json")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	task["path"] = path
	return task
}

func wantFile(t *testing.T, task args, want string) {
	t.Helper()
	if got, err := os.ReadFile(task["path"].(string)); string(got) != want {
		t.Errorf("the file is %q (%v), not %q", got, err, want)
	}
}

func TestOnlyTheKeyChanges(t *testing.T) {
	for name, c := range map[string]struct {
		task          args
		before, after string
	}{
		"replace": {
			args{"key": "b.port", "value": 8080},
			`{"z": 1.50, "b": {"port" : "80" , "é": "\u00e9"}, "a": 12345678901234567890}`,
			`{"z": 1.50, "b": {"port" : 8080 , "é": "\u00e9"}, "a": 12345678901234567890}`,
		},
		"add, with tabs, CRLF and a BOM": {
			args{"key": "b.c", "value": "<&>"},
			"\ufeff{\r\n\t\"z\": 1e3\r\n}\r\n",
			"\ufeff{\r\n\t\"z\": 1e3,\r\n\t\"b\": {\r\n\t\t\"c\": \"<&>\"\r\n\t}\r\n}\r\n",
		},
		"add to an empty object": {args{"key": "a.b", "value": true}, "{\n  \"a\": {}\n}", "{\n  \"a\": {\n    \"b\": true\n  }\n}"},
		"add on one line":        {args{"key": `a\.b`, "value": []any{1, 2}}, `{"a":{}}`, `{"a":{},"a.b":[1,2]}`},
		"an empty file":          {args{"key": "a", "value": nil}, "", "{\n  \"a\": null\n}\n"},
		"a large number":         {args{"key": "a", "value": 9007199254740993}, `{"a": 9007199254740992}`, `{"a": 9007199254740993}`},
		"remove the first":       {args{"key": "a", "state": "absent"}, `{ "a": 1, "b": 2 }`, `{ "b": 2 }`},
		"remove the last":        {args{"key": "b", "state": "absent"}, `{ "a": 1, "b": 2 }`, `{ "a": 1 }`},
		"remove the only one":    {args{"key": "a.b", "state": "absent"}, `{"a": { "b": 1 }, "b": 2}`, `{"a": {}, "b": 2}`},
	} {
		t.Run(name, func(t *testing.T) {
			result := ansibletest.Converges(t, Module, onFile(t, c.before, c.task))
			wantFile(t, c.task, c.after)
			if diff := result.Check.Diffs[0]; diff.Before != c.before || diff.After != c.after {
				t.Errorf("check mode predicted %q", diff)
			}
		})
	}
}

func TestNothingToDo(t *testing.T) {
	const text = `{"a": {"y": [1.50], "x": "\u0041"}, "b": 1}`
	for _, task := range []args{
		{"key": "a", "value": args{"x": "A", "y": []any{1.5}}},
		{"key": "c.d", "state": "absent"},
		{"key": "b.d", "state": "absent"},
	} {
		if ansibletest.Run(t, Module, onFile(t, text, task)).Changed {
			t.Errorf("%v is changed", task)
		}
		wantFile(t, task, text)
	}
}

func TestAMissingFileIsCreatedOnlyToSetAKey(t *testing.T) {
	path := filepath.Join(t.TempDir(), "settings.json")
	ansibletest.Run(t, Module, args{"path": path, "key": "a", "state": "absent"})
	if _, err := os.Stat(path); err == nil {
		t.Error("removing a key created the file")
	}
	ansibletest.Converges(t, Module, args{"path": path, "key": "a", "value": 1, "mode": "0640"})
	if info, err := os.Stat(path); err != nil || info.Mode() != 0o640 {
		t.Errorf("the file is %v (%v)", info, err)
	}
}

func TestRefusalsLeaveTheFile(t *testing.T) {
	for message, c := range map[string]struct {
		task args
		text string
	}{
		"line 2 is not valid JSON": {args{"key": "a", "value": 1}, "{\n// a comment\n}"},
		"not UTF-8":                {args{"key": "a", "value": 1}, "\xff\xfe{\x00}\x00"},
		"a list or a single value": {args{"key": "a", "value": 1}, "[]"},
		`the key "a" twice`:        {args{"key": "a", "value": 1}, `{"a": 1, "a": 2}`},
		`"a" is not an object`:     {args{"key": "a.b", "value": 1}, `{"a": [1]}`},
		"has an empty name":        {args{"key": "a.", "value": 1}, "{}"},
		"missing: value":           {args{"key": "a"}, "{}"},
	} {
		ansibletest.Fails(t, Module, onFile(t, c.text, c.task), message)
		wantFile(t, c.task, c.text)
	}
}
