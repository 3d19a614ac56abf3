package review

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"kubego/internal/nested"
)

// placeholder is a value that a preview has made up, and for which the real run will have another. It is therefore no secret.
type placeholder struct {
	Text string `json:"text"`
	// Fixed is the length of the start that will be the same.
	Fixed int `json:"fixed,omitempty"`
}

// placeholders is a set. Each new object adds a UID, so those are looked up rather than searched for.
type placeholders struct {
	all, withoutUIDs []placeholder
	has              map[placeholder]bool
}

var uid = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

func (p *placeholders) add(more ...placeholder) {
	if p.has == nil {
		p.has = map[placeholder]bool{}
	}
	for _, made := range more {
		if p.has[made] {
			continue
		}
		if p.has[made], p.all = true, append(p.all, made); made.Fixed > 0 || uid.FindString(made.Text) != made.Text {
			p.withoutUIDs = append(p.withoutUIDs, made)
		}
	}
}

// candidates returns those that a text may hold.
func (p *placeholders) candidates(text string) []placeholder {
	found := slices.Clip(p.withoutUIDs)
	for _, word := range uid.FindAllString(text, -1) {
		if made := (placeholder{Text: word}); p.has[made] {
			found = append(found, made)
		}
	}
	return found
}

// Generated says that the task has made up a value. Wherever a preview writes it, in this task or a later one, the real run may have another.
func (c *Check) Generated(value string) {
	if !c.Records() {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	encoded := base64.StdEncoding.EncodeToString([]byte(value))
	for _, form := range []string{value, encoded, fmt.Sprintf("%x", sha256.Sum256([]byte(value))), fmt.Sprintf("%x", sha256.Sum256([]byte(encoded)))} {
		c.placeholders.add(placeholder{Text: form})
	}
}

// noteAssigned takes the values that the server gave to a new object, which later tasks may copy.
func (c *Check) noteAssigned(w Write) {
	for _, at := range [][]string{{"metadata", "uid"}, {"metadata", "name"}, {"spec", "clusterIP"}} {
		if value := nested.Get[string](w.After, at...); value != "" && value != "None" && nested.Get[string](w.Sent, at...) == "" {
			made := placeholder{Text: value}
			if at[1] == "name" {
				made.Fixed = max(0, len(value)-serverSuffix)
			}
			c.placeholders.add(made)
		}
	}
}

// serverSuffix is how many characters the server adds to a generateName.
const serverSuffix = 5

func (c *Check) placeholderGaps(lines []string) (gaps []gap) {
	for number, line := range lines {
		for _, made := range c.placeholders.candidates(line) {
			for end := 0; made.Text != ""; {
				start := strings.Index(line[end:], made.Text)
				if start < 0 {
					break
				}
				start += end
				end = start + len(made.Text)
				// A dry run's address is the first of its range, which a policy may name as such.
				if end == len(line) || !strings.ContainsAny(line[end:end+1], "/0123456789") || net.ParseIP(made.Text) == nil {
					gaps = append(gaps, gap{number, start + made.Fixed, len(line) - end})
				}
			}
		}
	}
	return gaps
}

// Varied returns a text with other characters for each made-up value, to find out what a chart makes of those.
func (c *Check) Varied(text string, round int) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, made := range c.placeholders.candidates(text) {
		if length := len(made.Text) - made.Fixed; net.ParseIP(made.Text) == nil && strings.Contains(text, made.Text) {
			other := strings.Repeat(fmt.Sprintf("%x", sha256.Sum256([]byte(strconv.Itoa(round)+made.Text))), length/64+1)
			text = strings.ReplaceAll(text, made.Text, made.Text[:made.Fixed]+other[:length])
		}
	}
	return text
}

// family is one object of a chart, in several renderings.
type family struct {
	kind, name string
	nameGaps   []gap
	// values has each field's values, by the identity of its path.
	values map[string][]any
}

// Samples takes the renderings of one object that the task is about to write. Where they differ, so may the real run.
// One that never differs is given once, so that it is not taken for another whose name varies.
func (c *Check) Samples(objects []map[string]any) {
	f := family{kind: nested.Get[string](objects[0], "kind"), values: map[string][]any{}}
	var names []any
	for _, object := range objects {
		w := Write{Action: Create, Sent: object}
		if f.kind == "Secret" {
			w.Resource = "secrets"
		}
		names = append(names, nested.Get[string](object, "metadata", "name"))
		for _, set := range w.effect() {
			f.values[set.path.identity()] = append(f.values[set.path.identity()], set.after)
		}
	}
	gaps, _ := gapsBetween(names)
	f.nameGaps = widened(linesOf(names[0]), gaps)
	f.name, _ = blank(names[0], f.nameGaps)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.families = append(c.families, f)
}

// familyOf returns the family that has the most of the object's name fixed. One whose name varies stands only for an object
// that the task creates: an earlier revision's has a name like it, which is known.
func (c *Check) familyOf(w Write) (best family) {
	isNew := w.Action == Create || slices.ContainsFunc(c.recorded, func(r recorded) bool { return r.Action == Create && r.Subject == w.Subject })
	for _, f := range c.families {
		name, fits := blank(w.Name, f.nameGaps)
		switch {
		case !fits || name != f.name || f.kind != w.After["kind"]:
		case f.nameGaps == nil:
			return f
		case isNew && len(f.name) > len(best.name):
			best = f
		}
	}
	return best
}

func (c *Check) nameGaps(w Write, f family) []gap {
	gaps := append(c.placeholderGaps([]string{w.Name}), f.nameGaps...)
	if w.Action == Create && slices.ContainsFunc(c.unknown, func(pattern []string) bool { return slices.Equal(pattern, []string{"metadata", "name"}) }) {
		gaps = append(gaps, gap{})
	}
	return merged([]string{w.Name}, gaps)
}

// randomWord is long enough not to occur by chance, and cannot have a chart's fixed text in it.
var randomWord = regexp.MustCompile(`^[A-Za-z0-9+/]{8,}$`)

// unknownPart returns the gaps in a field's new value, or else the path of the whole that is unknown, if there is one.
func (c *Check) unknownPart(changed field, f family) (gaps []gap, whole path) {
	lines := linesOf(changed.after)
	for _, pattern := range c.unknown {
		switch {
		case changed.path.isUnder(pattern...):
			return nil, changed.path[:len(pattern)]
		case changed.path.overlaps(pattern):
			index, err := strconv.Atoi(pattern[len(changed.path)])
			if err != nil || index < 0 || !isList(changed.after) {
				return nil, changed.path
			}
			gaps = append(gaps, gap{Line: index})
		}
	}
	if changed.after == nil {
		return nil, nil
	}
	gaps = append(gaps, c.placeholderGaps(lines)...)
	if samples := f.values[changed.path.identity()]; samples != nil {
		random, alike := gapsBetween(samples)
		if !alike {
			return nil, changed.path
		}
		for _, g := range merged(lines, random) {
			if word := lines[g.Line][g.Head : len(lines[g.Line])-g.Tail]; randomWord.MatchString(word) {
				c.placeholders.add(placeholder{Text: word})
			}
		}
		gaps = append(gaps, widened(linesOf(samples[0]), random)...)
	}
	return merged(lines, gaps), nil
}
