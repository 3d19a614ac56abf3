package review

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"

	"kubego/internal/nested"
	"kubego/module_utils/diff"
)

// step is a write as a plan's file keeps it: see docs/plan.md. Digests identify everything, so that a step works without its readable parts.
type step struct {
	Action Action `json:"action"`
	// Object is the digest of the subject, with NameGaps blanked.
	Object      string      `json:"object"`
	Title       string      `json:"title,omitempty"`
	NameGaps    []gap       `json:"name_gaps,omitempty"`
	Generated   bool        `json:"generated_name,omitempty"`
	Unvalidated bool        `json:"unvalidated,omitempty"`
	Fields      []stepField `json:"fields,omitempty"`
	// Task is added by the callback.
	Task struct {
		Host string `json:"host"`
	} `json:"task,omitzero"`
}

// anyValue stands for the digest of a hidden value in a plan that has no key.
const anyValue = "hidden"

type stepField struct {
	// ID is the digest of the path, and Within that of the new item that holds the field.
	ID     string `json:"id"`
	Within string `json:"within,omitempty"`
	Path   string `json:"path,omitempty"`
	// These are digests, and empty for a value that is not set. Stored is given if the server rewrote After.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
	Stored string `json:"stored,omitempty"`
	// Unknown says that the value is only known when the task runs: in its Gaps, or without any, all of it.
	Unknown bool  `json:"unknown,omitempty"`
	Gaps    []gap `json:"gaps,omitempty"`
	// Values has the value before and after, for a refusal's message.
	Values []any `json:"values,omitempty"`
	// Digested has all values that are not hidden. It is not for the file: the callback looks for Ansible's own secrets in it.
	Digested []any `json:"digested,omitempty"`
}

func (f stepField) isWhollyUnknown() bool { return f.Unknown && f.Gaps == nil }

// digest is keyed by KUBEGO_PLAN_KEY, if that is set.
func (c *Check) digest(size int, parts ...string) string {
	sum := hmac.New(sha256.New, []byte(c.request.Key))
	for _, part := range parts {
		_, _ = fmt.Fprintf(sum, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(sum.Sum(nil)[:size])
}

func (c *Check) objectID(s Subject, nameGaps []gap) string {
	name, fits := blank(s.Name, nameGaps)
	if !fits {
		return ""
	}
	return c.digest(16, "object", s.Cluster, s.Group, s.Resource, s.Namespace, name)
}

func (c *Check) fieldID(at path) string {
	if at == nil {
		return ""
	}
	return c.digest(10, "field", at.identity())
}

// valueID covers the object and the field too, so that a plan does not show which hidden values are equal.
func (c *Check) valueID(object, field string, value any, gaps []gap) string {
	text, isText := value.(string)
	switch {
	case value == nil:
		return ""
	case gaps != nil:
		blanked, fits := blank(value, gaps)
		return c.digest(16, "part", object, field, blanked, fmt.Sprint(fits))
	case isText:
		return c.digest(16, "text", object, field, text) // JSON would lose the bytes that are not UTF-8
	}
	return c.digest(16, "value", object, field, encode(value))
}

// recorded is a write of a preview. It becomes a step only when the task ends, and so knows all that it must hide.
type recorded struct {
	Write
	nameGaps []gap
	fields   []recordedField
}

type recordedField struct {
	field
	gaps    []gap
	unknown bool
}

func (c *Check) record(w Write) {
	f := c.familyOf(w)
	r := recorded{Write: w, nameGaps: c.nameGaps(w, f)}
	r.Sent, r.Before, r.After = nil, nil, nil
	for _, changed := range w.effect() {
		switch gaps, whole := c.unknownPart(changed, f); {
		case whole == nil:
			r.fields = append(r.fields, recordedField{changed, gaps, gaps != nil})
		case len(r.fields) == 0 || r.fields[len(r.fields)-1].path.identity() != whole.identity():
			r.fields = append(r.fields, recordedField{field: field{path: whole}, unknown: true})
		}
	}
	c.recorded = append(c.recorded, r)
	if w.Action == Create {
		c.noteAssigned(w)
		if f.nameGaps != nil {
			c.placeholders.add(placeholder{w.Name, f.nameGaps[0].Head})
		}
	}
}

// maxListed is the length of the longest value that a step or a refusal spells out.
const maxListed = 160

func (c *Check) stepOf(r recorded, mask func(string) string) step {
	s := step{Action: r.Action, Object: c.objectID(r.Subject, r.nameGaps), NameGaps: r.nameGaps, Unvalidated: r.Unvalidated}
	s.Generated = r.Name == "" || r.nameGaps != nil
	if c.request.Detail != onlyActions {
		s.Title = mask(r.Title)
	}
	for _, f := range r.fields {
		out := stepField{ID: c.fieldID(f.path), Within: c.fieldID(f.within), Unknown: f.unknown, Gaps: f.gaps}
		hidden := c.hidesValue(r.Write, f.field, mask)
		seal := func(value any, gaps []gap) string {
			if hidden && value != nil && c.request.Key == "" {
				return anyValue
			}
			return c.valueID(s.Object, out.ID, value, gaps)
		}
		out.Before, out.After = seal(f.before, nil), seal(f.after, f.gaps)
		if stored := seal(f.stored, nil); stored != out.After && !f.unknown {
			out.Stored = stored
		}
		if hidden && f.gaps != nil && c.request.Key == "" {
			out.Gaps = []gap{{}} // their places would tell the lengths of what lies between
		}
		if !c.hidesPath(f.path) {
			out.Path = mask(f.path.String())
		}
		if !hidden {
			out.Digested = []any{f.before, f.after, f.stored}
		}
		if !hidden && !f.unknown && isListed(r.Action, f.field) {
			out.Values = []any{f.before, f.after}
		}
		s.Fields = append(s.Fields, out)
	}
	return s
}

// isListed reports whether a step may spell out a value. The plan lists a change's values anyway. Of a new object it lists
// none, and any text in one but an image could be a password.
func isListed(action Action, f field) bool {
	_, isFlag := f.after.(bool)
	harmless := isFlag || slices.Contains([]string{"image", "replicas", "chart"}, f.path.last())
	return (action != Create || harmless) && len(encode([]any{f.before, f.after})) <= 2*maxListed
}

func (c *Check) hidesPath(at path) bool {
	return c.request.Detail != withFields || slices.ContainsFunc(c.hidden, func(pattern []string) bool { return at.isUnder(pattern...) })
}

func (c *Check) hidesValue(w Write, f field, mask func(string) string) bool {
	if c.hidesPath(f.path) || slices.ContainsFunc(c.hidden, f.path.overlaps) || w.isSecret() && f.path.isUnder("data") {
		return true
	}
	if w.HiddenValues && w.Action != Delete || w.Action == Create && mayTellPassword(f) {
		return true
	}
	return slices.ContainsFunc([]any{f.before, f.after, f.stored}, func(value any) bool {
		return w.isSecret() && f.path.isUnder("metadata", "annotations") && diff.MayCopySecret(f.path.last(), nested.Get[string](value)) || isMasked(value, mask)
	})
}

var (
	// Charts annotate pods with a Secret's checksum, from which its values could be guessed.
	passwordKey = regexp.MustCompile(`(?i)checksum|(passw(or)?d|passphrase|[_.-](pass|pwd)|token|(_|client)secret|(api|access|secret)[_.-]?key)$`)
	// A SHA-256, a URL's login, or a setting in a file or an argument, unless that names a variable.
	passwordText = regexp.MustCompile(`(?i)^[0-9a-f]{64}$|://[^\s/:@]*:[^\s/@$][^\s/@]*@|passw(or)?d"?[ \t]*[=:][ \t]*["']?[^\s"'${\\]`)
)

// mayTellPassword is for a new object's field. The printed plan shows none of those, so its digest would be the first trace of it.
func mayTellPassword(f field) bool {
	key := f.path.last()
	if key == "value" && len(f.path) > 1 {
		key = f.path[len(f.path)-2].key // the name of a variable in env
	}
	_, isFlag := f.after.(bool)
	return !isFlag && passwordKey.MatchString(key) || !isWhole(f.path) && slices.ContainsFunc(linesOf(f.after), passwordText.MatchString)
}

func isMasked(value any, mask func(string) string) bool {
	switch typed := value.(type) {
	case nil, bool:
		return false
	case map[string]any:
		for key, inner := range typed {
			if mask(key) != key || isMasked(inner, mask) {
				return true
			}
		}
		return false
	case []any:
		return slices.ContainsFunc(typed, func(item any) bool { return isMasked(item, mask) })
	}
	text, isText := value.(string)
	if !isText {
		text = encode(value)
	}
	return mask(text) != text
}
