// Package shellopts reads the quotes and helm flags that playbooks hold inside options.
// kubernetes.core pastes those options into a command line and splits that as a shell would, so its
// users quote a value with spaces, and append flags for which it has no option.
package shellopts

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"kubego/module_utils/ansible"
	"kubego/module_utils/internal/shellwords"
)

// Options says which of a module's options may hold quotes and flags. Both maps are by option name.
type Options struct {
	// Values are unquoted in place.
	Values map[string]*string
	// Credentials may hold any character, so they lose only flags that are all known. Logins reads their quotes.
	Credentials map[string]*string
	// Flags maps each flag that is honoured, with its dashes, to the *string or *bool that it sets.
	Flags map[string]any
}

// variables gives the variable that does the work of one of helm's global flags.
var variables = map[string]string{
	"--repository-config": "HELM_REPOSITORY_CONFIG", "--repository-cache": "HELM_REPOSITORY_CACHE", "--registry-config": "HELM_REGISTRY_CONFIG",
}

// A lone dash, as in the constraint "1.2 - 1.4", is not a flag.
var flagWord = regexp.MustCompile(`^(--[a-z][a-z-]*(=|$)|-[a-z]$)`)

type flag struct{ name, value string }

// Read rewrites the options in place, and returns the names of the flags that it found. A flag
// overrides the option of the same meaning. Errors quote no value.
func (o Options) Read(task *ansible.Task) (given map[string]bool, err error) {
	var found []flag
	for _, name := range slices.Sorted(maps.Keys(o.Values)) {
		value, flags, problem := o.cutFlags(*o.Values[name])
		switch {
		case problem != nil:
			err = errors.Join(err, fmt.Errorf("%s: %w", name, problem))
		case flags != nil:
			*o.Values[name] = ansible.ExpandPath(value)
		default:
			*o.Values[name] = unquote(*o.Values[name])
		}
		// A password in a quoted URL can be found only once the quotes are gone.
		task.Secret(ansible.URLPasswords(value)...)
		task.Secret(ansible.URLTokens(value)...)
		found = append(found, flags...)
	}
	for _, name := range slices.Sorted(maps.Keys(o.Credentials)) {
		if value, flags, problem := o.cutFlags(*o.Credentials[name]); problem == nil && flags != nil {
			*o.Credentials[name], found = value, append(found, flags...)
		}
	}
	given = map[string]bool{}
	for _, f := range found {
		given[f.name] = true
		err = errors.Join(err, o.set(task, f))
	}
	return given, err
}

// cutFlags separates a value from the flags around it. Text that no shell could split has none.
// It goes on after an error, so that a password among the flags is still masked.
func (o Options) cutFlags(text string) (value string, flags []flag, err error) {
	words, _ := shellwords.Split(text)
	var values []string
	for i := 0; i < len(words); i++ {
		if !flagWord.MatchString(words[i]) {
			values = append(values, words[i])
			continue
		}
		name, argument, attached := strings.Cut(words[i], "=")
		target, known := o.Flags[name]
		_, takesText := target.(*string)
		switch {
		case !known && name != "--debug":
			err = errors.Join(err, unknownFlag(name))
		case attached:
		case !takesText:
			argument = "true"
		case i+1 < len(words):
			i++
			argument = words[i]
		default:
			err = errors.Join(err, fmt.Errorf("the flag %s in it lacks a value", name))
		}
		flags = append(flags, flag{name, argument})
	}
	if len(values) > 0 {
		value = values[0]
	}
	if err == nil && flags != nil && len(values) != 1 {
		err = fmt.Errorf("it holds %d words beside its flags; give one value, in quotes if it has spaces", len(values))
	}
	return value, flags, err
}

func unknownFlag(name string) error {
	if variable := variables[name]; variable != "" {
		return fmt.Errorf("the flag %s in it is not supported; set %s in the task's environment", name, variable)
	}
	return fmt.Errorf("the flag %s in it is not supported, as no helm program is run; use the module's own options, or quote a value that is meant as it stands", name)
}

func (o Options) set(task *ansible.Task, f flag) error {
	if f.name == "--password" {
		task.Secret(f.value)
	}
	switch target := o.Flags[f.name].(type) {
	case *string:
		*target = f.value
		if f.name != "--password" {
			*target = ansible.ExpandPath(f.value)
		}
		task.Secret(ansible.URLPasswords(f.value)...)
	case *bool:
		on, err := strconv.ParseBool(f.value)
		if err != nil {
			return fmt.Errorf("the flag %s takes true or false", f.name)
		}
		*target = on
	default:
		if f.name == "--debug" {
			task.Warn("The flag --debug has no effect, as no helm program is run.")
		}
	}
	return nil
}

// unquote changes only what is plainly written for a shell: one word that is wrapped in quotes, has
// escaped spaces, or has white space around it. A path such as /home/o'neil stays as it is.
func unquote(text string) string {
	word, single := oneWord(text)
	if single && word != text && (isQuoted(text) || strings.Contains(text, `\ `) || word == strings.TrimSpace(text)) {
		return ansible.ExpandPath(word)
	}
	return text
}

func oneWord(text string) (word string, single bool) {
	words, err := shellwords.Split(text)
	if err != nil || len(words) != 1 {
		return text, false
	}
	return words[0], true
}

func isQuoted(text string) bool {
	text = strings.TrimSpace(text)
	return len(text) > 1 && (text[0] == '\'' || text[0] == '"') && text[len(text)-1] == text[0]
}
