package kustomize

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"kubego/module_utils/ansible"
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

// export conceals the values that look secret, and sets the variables.
func (e environment) export(task *ansible.Task) error {
	for name, value := range e {
		if secretVariable.MatchString(name) {
			task.Conceal(value)
		}
		if err := setProcessVariable(name, value); err != nil {
			return fmt.Errorf("environment: %w", err)
		}
	}
	return nil
}

// setProcessVariable is the one place where the lookup changes its process's environment. Kustomize
// starts git and Helm itself, and has no setting for their variables. Each lookup is a process of its own.
func setProcessVariable(name, value string) error {
	if err := os.Setenv(name, value); err != nil {
		return fmt.Errorf("cannot set %q: %w", name, err)
	}
	return nil
}
