package repository

import (
	"bytes"
	"regexp"
	"slices"
)

// A large repository's index is tens of megabytes, and parsing it takes seconds and gigabytes. One
// chart's entry can be cut out by indentation alone, if the index is laid out as YAML writers do it.

// keyLine is a dictionary's key, less its indentation, and what follows it on the line.
var keyLine = regexp.MustCompile(`^(?:(\w[\w.+/-]*)|"([\w.+/-]+)"|'([\w.+/-]+)'):(?: +(.*))?$`)

// excerpt returns an index without the entries of any other charts. It is not ok for a layout in which lines
// do not show where an entry ends, such as JSON. An alias to an anchor that was cut out fails when it is parsed.
func excerpt(index []byte, charts []string) (kept []byte, ok bool) {
	var inEntries, sawEntries bool
	keep, chartIndent := true, 0
	for line := range bytes.Lines(bytes.TrimPrefix(index, []byte("\uFEFF"))) {
		text := bytes.TrimLeft(line, " ")
		indent := len(line) - len(text)
		text = bytes.TrimRight(text, " \r\n")
		isItem := bytes.HasPrefix(text, []byte("- ")) || string(text) == "-"
		switch {
		case len(text) == 0, text[0] == '#', string(text) == "---" && !sawEntries:
		case indent == 0 && !isItem:
			key, value, isKey := splitKey(text)
			inEntries, keep = key == "entries", true
			if !isKey || inEntries && (sawEntries || value != "") {
				return nil, false
			}
			sawEntries = sawEntries || inEntries
		case !inEntries, chartIndent > 0 && (indent > chartIndent || indent == chartIndent && isItem):
		default:
			name, value, isKey := splitKey(text)
			if !isKey || value != "" && value != "[]" || indent < chartIndent {
				return nil, false
			}
			keep, chartIndent = slices.Contains(charts, name), indent
		}
		if keep {
			kept = append(kept, line...)
		}
	}
	return kept, sawEntries
}

func splitKey(text []byte) (key, value string, isKey bool) {
	match := keyLine.FindSubmatch(text)
	if match == nil {
		return "", "", false
	}
	return string(bytes.Join(match[1:4], nil)), string(match[4]), true
}
