package ansible

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
)

// Plugin makes the command behind a lookup, a filter or an inventory, which
// plugins/plugin_utils/command.py runs. It differs from a module in two ways. An unknown option is a
// warning, since Ansible lets plugins take any. And the output is two lines of JSON: the task's
// outcome, then the result, unmasked because it is data to compute with and is not displayed.
//
// With the argument --describe it prints its Description.
func Plugin[O, R any](name string, run func(context.Context, *Task, *O) (R, error)) Command {
	module := Define(Spec{Name: name}, run)
	module.lenient = true
	return Command{Name: name, Run: func(args []string) int {
		if !slices.Equal(args, []string{"--describe"}) {
			return serve(module, args, printForPlugin)
		}
		if err := module.Check(); err != nil {
			fmt.Fprintln(os.Stderr, err)
			return 1
		}
		if json.NewEncoder(os.Stdout).Encode(module.describe()) != nil {
			return 1
		}
		return 0
	}}
}

func printForPlugin(to io.Writer, task *Task, result any, failure error) error {
	var data []byte
	if failure == nil {
		data, failure = marshal(result)
	}
	_, err := to.Write(append(task.Render(nil, failure), data...))
	return err
}
