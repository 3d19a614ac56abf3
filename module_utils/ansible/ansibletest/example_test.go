package ansibletest_test

import (
	"context"
	"fmt"
	"log"
	"path/filepath"
	"testing"

	"kubego/module_utils/ansible"
	"kubego/module_utils/ansible/ansibletest"
)

type options struct {
	// The file.
	Path string `opt:"path,required,path"`
	// What it must say.
	Text string `opt:"text,required"`
}

type result struct {
	// The file's length in bytes.
	Size int `json:"size"`
}

var motd = ansible.Define(ansible.Spec{Name: "motd", Diff: true}, func(_ context.Context, task *ansible.Task, o *options) (result, error) {
	_, err := task.WriteFile(ansible.File{Path: o.Path}, []byte(o.Text))
	return result{Size: len(o.Text)}, err
})

// A module, and a test of all that it promises.
func Example() {
	_ = func(t *testing.T) { // func TestMotd
		path := filepath.Join(t.TempDir(), "motd")
		result := ansibletest.Converges(t, motd, ansibletest.Args{"path": path, "text": "Hello"})
		if result.Get("size") != 5 || result.Check.Diffs[0].After != "Hello" {
			t.Errorf("the result is %s", result.JSON)
		}
		ansibletest.Fails(t, motd, ansibletest.Args{"path": path}, "missing required arguments: text")
	}
}

func ExampleExecute() {
	for _, args := range []ansibletest.Args{
		{"path": "no-such-motd", "text": "Hello"},
		{"path": "no-such-motd", "test": "Hello"},
	} {
		result, err := ansibletest.Execute(context.Background(), motd, ansible.Input{Args: args, CheckMode: true})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("changed=%t size=%v msg=%q\n", result.Changed, result.Get("size"), result.Msg)
	}
	// Output:
	// changed=true size=5 msg=""
	// changed=false size=<nil> msg="Unsupported parameters for (motd) module: test. Did you mean 'text' for 'test'? Supported parameters include: path, text."
}
