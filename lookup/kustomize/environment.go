package kustomize

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"

	"kubego/module_utils/ansible"
	"kubego/module_utils/gitlogin"
)

// environment is not a plain dictionary option, whose text form would split NO_PROXY=a,b at the comma.
type environment map[string]string

var errEnvironmentShape = errors.New("must be a dictionary of strings, or NAME=value pairs separated by spaces")

// DecodeOption implements ansible.Decoder.
func (e *environment) DecodeOption(value any) error {
	*e = environment{}
	switch v := value.(type) {
	case map[string]any:
		for name, item := range v {
			switch item.(type) {
			case nil, map[string]any, []any:
				return errEnvironmentShape
			}
			(*e)[name] = fmt.Sprint(item)
		}
	case string:
		if literal, ok := ansible.ParseLiteral(v).(map[string]any); ok {
			return e.DecodeOption(literal)
		}
		for pair := range strings.FieldsSeq(v) {
			name, text, ok := strings.Cut(pair, "=")
			if !ok {
				return errEnvironmentShape
			}
			(*e)[name] = text
		}
	default:
		return errEnvironmentShape
	}
	return nil
}

// Concealing every value would take paths and host names out of messages.
var secretVariable = regexp.MustCompile(`(?i)token|password|secret|key$`)

// setEnvironment prepares what kustomize, git and Helm inherit. It moves a password from Dir to there,
// as kustomize would put it on git's command line.
func (o *options) setEnvironment(task *ansible.Task, timeout time.Duration) error {
	for name, value := range o.Environment {
		if secretVariable.MatchString(name) {
			task.Conceal(value)
		}
		if err := os.Setenv(name, value); err != nil {
			return fmt.Errorf("environment: cannot set %q: %w", name, err)
		}
	}
	remote := ""
	if address := strings.TrimPrefix(o.Dir, "git::"); ansible.URLPasswords(address) != nil {
		remote, o.Dir = address, gitlogin.Strip(address)
	}
	// Git needs a deadline of its own: when kustomize's passes, it leaves git running.
	forGit, err := gitlogin.Env(task, remote, timeout)
	if err != nil {
		return fmt.Errorf("dir: %w", err)
	}
	for _, pair := range forGit {
		name, value, _ := strings.Cut(pair, "=")
		if err := os.Setenv(name, value); err != nil {
			return fmt.Errorf("cannot set %s for git: %w", name, err)
		}
	}
	return nil
}
