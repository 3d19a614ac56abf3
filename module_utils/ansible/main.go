package ansible

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
)

// Command is an entry in a binary's table that is not a module. It owns the standard streams.
type Command struct {
	Name string
	// Run gets the arguments after the name and returns the exit status.
	Run func(args []string) int
	// Default also runs it when the arguments start with a flag rather than a name.
	Default bool
}

// libraryCommands are those that the binary's packages added to its table.
var libraryCommands []Command

// Register adds a command that takes no arguments to every binary that links the calling package, which calls
// it from init. It is for a package that starts its own binary as a second process, in whichever collection.
func Register(command Command) { libraryCommands = append(libraryCommands, command) }

// Main runs the module or command that the program's file name, or else its first argument, names.
func Main(modules []Module, commands ...Command) {
	// Most tasks end before their heap reaches 16 MB, and collecting earlier would take a quarter of
	// their time. The launcher's GOGC does the same for package initialisation.
	debug.SetGCPercent(400)
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, 100)
	os.Exit(dispatch(os.Args, modules, commands))
}

func dispatch(argv []string, modules []Module, commands []Command) int {
	if len(argv) > 1 && argv[1] == "--validate" {
		return dispatch(slices.Concat(argv[:1], argv[2:]), withoutRun(modules), nil)
	}
	// A module of the same name is not hidden, since it always gets an argument.
	for _, command := range libraryCommands {
		if slices.Equal(argv[1:], []string{command.Name}) {
			return command.Run(nil)
		}
	}
	argv = slices.Clone(argv)
	argv[0] = strings.TrimPrefix(filepath.Base(argv[0]), "AnsiballZ_")
	for i, name := range argv[:min(2, len(argv))] {
		for _, module := range modules {
			if module.spec.Name == name {
				return serve(module, argv[i+1:], module.print)
			}
		}
		for _, command := range commands {
			if command.Name == name {
				return command.Run(argv[i+1:])
			}
		}
	}
	var names []string
	for _, module := range modules {
		names = append(names, module.spec.Name)
	}
	var answer []byte
	status := 0
	switch strings.Join(argv[1:], " ") {
	case "--modules":
		answer = []byte(strings.Join(names, "\n") + "\n")
	case "--describe":
		descriptions, err := describeAll(modules)
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			return 1
		}
		answer, _ = json.Marshal(descriptions)
	default:
		i := slices.IndexFunc(commands, func(command Command) bool { return command.Default })
		if i >= 0 && len(argv) > 1 && strings.HasPrefix(argv[1], "-") {
			return commands[i].Run(argv[1:])
		}
		status = 2
		answer = NewTask("").Render(nil, fmt.Errorf("usage: %s MODULE ARGUMENTS-FILE, where MODULE is one of: %s", argv[0], strings.Join(names, ", ")))
	}
	if _, err := os.Stdout.Write(answer); err != nil {
		return 1
	}
	return status
}

// withoutRun gives modules that check their arguments and do nothing, for testing the examples.
func withoutRun(modules []Module) []Module {
	idle := slices.Clone(modules)
	for i := range idle {
		idle[i].run = func(context.Context, *Task, any) (any, error) { return nil, nil }
	}
	return idle
}

func (m Module) print(to io.Writer, task *Task, result any, failure error) error {
	if m.spec.LongText {
		return printLongText(to, task, result, failure)
	}
	return printResult(to, task, result, failure)
}

func printResult(to io.Writer, task *Task, result any, failure error) error {
	_, err := to.Write(task.Render(result, failure))
	return err
}

func serve(module Module, args []string, report func(io.Writer, *Task, any, error) error) int {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	defer stop()
	// Whatever a library prints would corrupt the result.
	stdout := os.Stdout
	log.SetOutput(io.Discard)
	if null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0); err == nil {
		os.Stdout, os.Stderr = null, null
	}
	task := NewTask(module.spec.Name)
	ctx, task.interrupt = context.WithCancelCause(ctx)
	defer task.interrupt(nil)
	result, failure := supervise(ctx, stopGrace, func() (any, error) { return execute(ctx, module, task, args) })
	if err := report(stdout, task, result, failure); err != nil || failure != nil {
		return 1
	}
	return 0
}

func execute(ctx context.Context, module Module, task *Task, args []string) (any, error) {
	if len(args) != 1 {
		return nil, errors.New("a module takes one argument: a JSON file with its options, or - for standard input")
	}
	values, err := task.ReadArgs(args[0])
	if err != nil {
		return nil, err
	}
	return bindAndRun(ctx, module, task, values)
}

func bindAndRun(ctx context.Context, module Module, task *Task, values map[string]any) (any, error) {
	task.sensitive = module.spec.Sensitive
	options := reflect.New(module.options).Interface()
	if module.lenient {
		task.DropUnknown(values, options)
	}
	if err := task.Bind(values, options, module.spec.Rules); err != nil {
		return nil, err
	}
	if task.CheckMode && module.spec.SkipInCheckMode {
		return map[string]any{"skipped": true, "msg": module.spec.Name + " would have run if not in check mode"}, nil
	}
	return task.withRefusal(module.run(ctx, task, options))
}
