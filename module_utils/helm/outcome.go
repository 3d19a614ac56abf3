package helm

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"kubego/module_utils/ansible"
	"kubego/module_utils/helm/home/download"
)

// Outcome is what playbooks read of the helm program's run. A module's result embeds it.
type Outcome struct {
	// The equivalent `helm` command line, without values or credentials. It is not run.
	Command string `json:"command"`
	// What was done, as `helm` would print it.
	Stdout string `json:"stdout"`
	// What `helm` would print there: above all the error, after a failure.
	Stderr string `json:"stderr"`
	// 0, or 1 after a failure.
	//kubego:sample 0
	RC int `json:"rc"`
}

// Finish records a failure, and passes nil through.
func (o *Outcome) Finish(task *ansible.Task, err error) error {
	if err == nil {
		return nil
	}
	o.Stderr, o.RC = task.Scrub("Error: "+err.Error()+"\n"), 1
	return fmt.Errorf("Failure when executing Helm command. %w", err) // playbooks match on this phrase
}

// Flags maps a flag of the helm program to true, false, its text, or a list of texts.
type Flags map[string]any

var plainWord = regexp.MustCompile(`^([\w@%+=:,./-]|\*{8}@)+$`)

// CommandLine spells a helm command for a shell. It leaves out empty words, and flags that are false or empty.
func CommandLine(flags Flags, words ...string) string {
	line := []string{"helm"}
	for _, word := range append(words, flags.words()...) {
		// A URL's query may hold a signature or a token.
		if bare, _, _ := strings.Cut(word, "?"); download.IsURL(bare) {
			word = bare
		}
		// A flag's value follows its name.
		_, value, _ := strings.Cut(word, "=")
		if passwords := append(ansible.URLPasswords(word), ansible.URLPasswords(value)...); passwords != nil {
			word = strings.Replace(word, passwords[0]+"@", ansible.Stars+"@", 1)
		}
		if plainWord.MatchString(word) {
			line = append(line, word)
		} else if word != "" {
			line = append(line, "'"+strings.ReplaceAll(word, "'", `'\''`)+"'")
		}
	}
	return strings.Join(line, " ")
}

func (f Flags) words() []string {
	var words []string
	for _, name := range slices.Sorted(maps.Keys(f)) {
		values, _ := f[name].([]string)
		if value, _ := f[name].(string); value != "" {
			values = []string{value}
		}
		for _, value := range values {
			words = append(words, "--"+name+"="+value)
		}
		if set, _ := f[name].(bool); set {
			words = append(words, "--"+name)
		}
	}
	return words
}
