package filesync

import (
	"fmt"
	"slices"
	"strings"
)

// batchSize keeps a command's arguments under the kernel's limit.
const batchSize = 200

// script is shell commands for a container.
type script struct{ lines []string }

// add appends a command. Each %s in format takes one of the words, quoted.
func (s *script) add(format string, words ...string) {
	quoted := make([]any, len(words))
	for i, word := range words {
		quoted[i] = quote(word)
	}
	s.lines = append(s.lines, fmt.Sprintf(format, quoted...))
}

// each appends "before PATH... after", as often as it takes to cover all the paths.
func (s *script) each(before string, paths []string, after string) {
	for batch := range slices.Chunk(paths, batchSize) {
		words := []string{before}
		for _, path := range batch {
			words = append(words, quote(operand(path)))
		}
		s.lines = append(s.lines, strings.TrimSpace(strings.Join(append(words, after), " ")))
	}
}

// define appends a function.
func (s *script) define(name string, body script) {
	s.lines = append(s.lines, name+"() { "+strings.Join(append(body.lines, ":"), "; ")+"; }")
}

func (s *script) String() string { return strings.Join(s.lines, "; ") }

var quoter = strings.NewReplacer("'", `'\''`, "\n", `'"$nl"'`)

// quote makes text one word of a script, which stays on one line.
func quote(text string) string { return "'" + quoter.Replace(text) + "'" }

// operand keeps a path from being read as an option.
func operand(path string) string {
	if strings.HasPrefix(path, "/") {
		return path
	}
	return "./" + path
}
