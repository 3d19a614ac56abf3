package ansible

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Removal says when something that is deprecated goes: in a version of its collection, such as "2.0.0",
// or after a date, such as "2031-12-31".
type Removal string

var versionPattern = regexp.MustCompile(`^\d+\.\d+\.\d+$`)

// IsDate tells a date from a version.
func (r Removal) IsDate() bool {
	_, err := time.Parse(time.DateOnly, string(r))
	return err == nil
}

// Deprecation marks a module that is to be removed. Ansible gives the notice when it loads a task.
type Deprecation struct {
	Removal Removal `json:"removal"`
	// Why and Alternative are a sentence each.
	Why         string `json:"why"`
	Alternative string `json:"alternative"`
}

// deprecationNotice is an item of a result's deprecations.
type deprecationNotice struct {
	Message    string  `json:"msg"`
	Version    Removal `json:"version,omitempty"`
	Date       Removal `json:"date,omitempty"`
	Collection string  `json:"collection_name,omitempty"`
}

// Deprecate has Ansible tell, once, that the task relies on something that is to be removed. Options and
// aliases with a deprecated tag need no call.
func (t *Task) Deprecate(removal Removal, format string, args ...any) {
	notice := deprecationNotice{Message: fmt.Sprintf(format, args...), Version: removal, Collection: t.collection}
	if removal.IsDate() {
		notice.Version, notice.Date = "", removal
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if !slices.Contains(t.deprecations, notice) {
		t.deprecations = append(t.deprecations, notice)
	}
}

func (t *Task) maskedDeprecations() []deprecationNotice {
	notices := slices.Clone(t.deprecations)
	for i := range notices {
		notices[i].Message = t.scrub(notices[i].Message)
	}
	return notices
}

// noteDeprecations uses Ansible's words, which name a sub-option as parent["child"] and its alias as parent[0].alias.
func (t *Task) noteDeprecations(options boundStruct, parent, aliasPrefix string) {
	const advice = "is deprecated. See the module docs for more information"
	for _, option := range options {
		name := option.Name
		if parent != "" {
			name = fmt.Sprintf("%s[%q]", parent, name)
		}
		for _, alias := range option.givenAliases {
			if removal, ok := option.DeprecatedAliases[alias]; ok {
				t.Deprecate(removal, "Alias '%s%s' %s", aliasPrefix, alias, advice)
			}
		}
		if option.given && option.Deprecated != "" {
			t.Deprecate(option.Deprecated, "Param '%s' %s", name, advice)
		}
		for i, inner := range option.structs(true) {
			index := ""
			if option.Type == "list" {
				index = fmt.Sprintf("[%d]", i)
			}
			t.noteDeprecations(inner, name, aliasPrefix+option.Name+index+".")
		}
	}
}

// addDeprecatedAliases reads a tag such as "a=2.0.0,b=2031-12-31".
func (o *Option) addDeprecatedAliases(tag string) {
	for _, entry := range splitTag(tag) {
		alias, removal, _ := strings.Cut(entry, "=")
		if o.DeprecatedAliases == nil {
			o.DeprecatedAliases = map[string]Removal{}
		}
		o.DeprecatedAliases[alias] = Removal(removal)
		if !slices.Contains(o.Aliases, alias) {
			o.Aliases = append(o.Aliases, alias)
		}
	}
}
