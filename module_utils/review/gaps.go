package review

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

// gap is the part of a line that is only known when the task runs: all but its first Head and its last Tail bytes.
type gap struct {
	Line int `json:"line"`
	Head int `json:"head"`
	Tail int `json:"tail"`
}

var pemBody = regexp.MustCompile(`-----\n[A-Za-z0-9+/=\n \t]+-----END `)

// linesOf returns a text's lines, a list's items, or any other value as one line. The body of a key or certificate
// is one line too, since its length is random.
func linesOf(value any) []string {
	switch typed := value.(type) {
	case string:
		return strings.Split(pemBody.ReplaceAllStringFunc(typed, func(body string) string { return strings.Join(strings.Fields(body), "") }), "\n")
	case []any:
		lines := make([]string, len(typed))
		for i, item := range typed {
			lines[i] = encode(item)
		}
		return lines
	}
	return []string{encode(value)}
}

func encode(value any) string {
	data, _ := json.Marshal(value) // it was decoded from JSON
	return string(data)
}

// blank returns the value with a mark in place of each gap, or false if it is too short for them. The gaps are in order.
func blank(value any, gaps []gap) (string, bool) {
	lines := linesOf(value)
	out, end := slices.Clone(lines), 0
	for i, g := range gaps {
		if i == 0 || gaps[i-1].Line != g.Line {
			end = 0
		}
		if g.Line < 0 || g.Line >= len(lines) || g.Head < end || g.Tail < 0 || g.Head+g.Tail > len(lines[g.Line]) {
			return "", false
		}
		line := lines[g.Line]
		done := out[g.Line][:len(out[g.Line])-len(line)+g.Head]
		end = len(line) - g.Tail
		out[g.Line] = done + "\x00" + line[end:]
	}
	return strings.Join(out, "\n"), true
}

// merged puts gaps in order, and joins those that touch.
func merged(lines []string, gaps []gap) (out []gap) {
	slices.SortFunc(gaps, func(a, b gap) int { return cmp.Or(a.Line-b.Line, a.Head-b.Head) })
	for _, g := range gaps {
		if g.Line >= len(lines) || g.Head+g.Tail > len(lines[g.Line]) {
			continue
		}
		if last := len(out) - 1; last >= 0 && out[last].Line == g.Line && g.Head <= len(lines[g.Line])-out[last].Tail {
			out[last].Tail = min(out[last].Tail, g.Tail)
		} else {
			out = append(out, g)
		}
	}
	return out
}

// gapsBetween finds where samples of one value differ. It is false if they do not even have the same lines.
func gapsBetween(samples []any) (gaps []gap, ok bool) {
	all := make([][]string, len(samples))
	for i, sample := range samples {
		if all[i] = linesOf(sample); len(all[i]) != len(all[0]) {
			return nil, false
		}
	}
	for number, first := range all[0] {
		shortest, longest := len(first), len(first)
		for _, lines := range all {
			shortest, longest = min(shortest, len(lines[number])), max(longest, len(lines[number]))
		}
		agree := func(at func(line string) byte) bool {
			return !slices.ContainsFunc(all, func(lines []string) bool { return at(lines[number]) != at(first) })
		}
		if shortest == longest {
			for i := range len(first) {
				if !agree(func(line string) byte { return line[i] }) {
					gaps = append(gaps, gap{number, i, len(first) - i - 1})
				}
			}
			continue
		}
		g := gap{Line: number}
		for g.Head < shortest && agree(func(line string) byte { return line[g.Head] }) {
			g.Head++
		}
		for g.Head+g.Tail < shortest && agree(func(line string) byte { return line[len(line)-1-g.Tail] }) {
			g.Tail++
		}
		gaps = append(gaps, g)
	}
	return merged(all[0], gaps), true
}

// widened stretches gaps to whole words, because samples agree by chance on a number's first digits or on base64's padding.
func widened(lines []string, gaps []gap) []gap {
	inWord := func(c byte) bool {
		return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9' || c == '+' || c == '/'
	}
	gaps = merged(lines, slices.Clone(gaps))
	for i := range gaps {
		g, line := &gaps[i], lines[gaps[i].Line]
		for g.Head > 0 && inWord(line[g.Head-1]) {
			g.Head--
		}
		for g.Tail > 0 && inWord(line[len(line)-g.Tail]) {
			g.Tail--
		}
		for g.Tail > 0 && line[len(line)-g.Tail] == '=' {
			g.Tail--
		}
	}
	return merged(lines, gaps)
}
