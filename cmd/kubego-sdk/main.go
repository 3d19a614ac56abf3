// Command kubego-sdk makes, documents, installs and packs Ansible collections whose modules are written in Go.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// command is one verb. Its define adds the flags, and returns what runs once they are parsed.
type command struct {
	name, argument, summary string
	define                  func(*pflag.FlagSet) func() error
}

// usageError is a mistake in the command line, which ends with status 2.
type usageError struct{ error }

func main() {
	log.SetFlags(0)
	if err := run(os.Args[1:]); err != nil {
		log.Print("kubego-sdk: ", err)
		if errors.As(err, new(usageError)) {
			os.Exit(2)
		}
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) == 0 {
		return usageError{fmt.Errorf("name a command\n\n%s", overview())}
	}
	if slices.Contains([]string{"help", "--help", "-h"}, args[0]) {
		fmt.Println(overview())
		return nil
	}
	i := slices.IndexFunc(commands, func(c command) bool { return c.name == args[0] })
	if i < 0 {
		return usageError{fmt.Errorf("there is no command %q\n\n%s", args[0], overview())}
	}
	c, flags := commands[i], pflag.NewFlagSet(args[0], pflag.ContinueOnError)
	action := c.define(flags)
	help := fmt.Sprintf("Usage: kubego-sdk %s [flags]\n\n%s.\n\n%s", c.synopsis(), c.summary, strings.TrimRight(flags.FlagUsages(), "\n"))
	flags.Usage = func() {}
	err := flags.Parse(args[1:])
	if errors.Is(err, pflag.ErrHelp) {
		fmt.Println(help)
		return nil
	}
	if wanted := len(strings.Fields(c.argument)); err == nil && flags.NArg() < wanted {
		err = fmt.Errorf("%s needs %s", c.name, c.argument)
	} else if err == nil && flags.NArg() > wanted {
		err = fmt.Errorf("%s does not take the argument %q", c.name, flags.Arg(wanted))
	}
	if err != nil {
		return usageError{fmt.Errorf("%w\n\n%s", err, help)}
	}
	return action()
}

func (c command) synopsis() string { return strings.TrimSpace(c.name + " " + c.argument) }

func overview() string {
	var text strings.Builder
	text.WriteString("Usage: kubego-sdk COMMAND [flags]\n\n")
	for _, c := range commands {
		fmt.Fprintf(&text, "  %-20s %s\n", c.synopsis(), c.summary)
	}
	return text.String() + "\n`kubego-sdk COMMAND --help` lists a command's flags."
}
