package ansible_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"

	"kubego/module_utils/ansible"
	"kubego/module_utils/program"
)

// show prints what Ansible would get. A binary calls ansible.Main instead, and a test uses ansibletest.
func show(module ansible.Module, input ansible.Input) {
	output, err := module.Run(context.Background(), input)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(string(output))
}

func ExampleDefine() {
	type options struct {
		// Who logs in.
		User string `opt:"user,required" aliases:"name"`
		// The user's PIN.
		PIN uint `opt:"pin,secret"`
		// How long the session lasts.
		Lifetime time.Duration `opt:"lifetime" default:"1h"`
	}
	type result struct {
		// What was done.
		Summary string `json:"summary"`
	}
	login := ansible.Define(ansible.Spec{Name: "login"}, func(_ context.Context, task *ansible.Task, o *options) (result, error) {
		task.SetChanged()
		return result{fmt.Sprintf("%s is in with %d", o.User, o.PIN)}, nil
	})
	show(login, ansible.Input{Args: map[string]any{"name": "ada", "pin": "4711", "lifetime": 90}})
	// Output:
	// {"changed":true,"invocation":{"module_args":{"lifetime":"1m30s","pin":"VALUE_SPECIFIED_IN_NO_LOG_PARAMETER","user":"ada"}},"summary":"ada is in with ********"}
}

func ExampleModule_Check() {
	type options struct {
		Token string `opt:"token,secert"`
		Port  uint16 `opt:"port" default:"70000"`
	}
	module := ansible.Define(ansible.Spec{Name: "login"}, func(context.Context, *ansible.Task, *options) (any, error) { return nil, nil })
	fmt.Println(module.Check())
	// Output:
	// module login: option token: unknown flag "secert". Did you mean "secret"?
	// module login: option token: token is named like a credential, and would be printed: add the flag secret, or notsecret if it is none
	// module login: option port: bad default: argument 'port' is out of range: 70000
}

func ExampleTask_EditFile() {
	folder, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)

	task := ansible.NewTask("allow")
	for range 2 {
		fmt.Println(task.EditFile(ansible.File{Path: filepath.Join(folder, "allowed")}, func(old []byte) ([]byte, error) {
			if strings.Contains("\n"+string(old), "\nada\n") {
				return nil, nil
			}
			return append(old, "ada\n"...), nil
		}))
	}
	// Output:
	// true <nil>
	// false <nil>
}

func ExampleTask_RunToChange() {
	module := ansible.Define(ansible.Spec{Name: "restart"}, func(ctx context.Context, task *ansible.Task, _ *struct{}) (any, error) {
		_, err := task.RunToChange(ctx, program.Call{Path: "sh", Args: []string{"-c", "echo no such service >&2; exit 5"}, Timeout: time.Minute})
		return nil, err
	})
	show(module, ansible.Input{CheckMode: true})
	show(module, ansible.Input{})
	// Output:
	// {"changed":true,"invocation":{"module_args":{}}}
	// {"changed":true,"failed":true,"invocation":{"module_args":{}},"msg":"sh failed: exit status 5: no such service","rc":5}
}

func ExampleFacts() {
	type facts struct {
		// What the host says.
		Greeting string `json:"greeting"`
	}
	module := ansible.Define(ansible.Spec{Name: "greeting_facts"}, func(ctx context.Context, task *ansible.Task, _ *struct{}) (ansible.Facts[facts], error) {
		output, err := task.RunToRead(ctx, program.Call{Path: "echo", Args: []string{"hello"}, Timeout: time.Minute})
		return ansible.Facts[facts]{Facts: facts{Greeting: strings.TrimSpace(string(output))}}, err
	})
	show(module, ansible.Input{CheckMode: true})
	// Output:
	// {"ansible_facts":{"greeting":"hello"},"changed":false,"invocation":{"module_args":{}}}
}
