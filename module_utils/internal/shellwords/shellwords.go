// Package shellwords splits text into words as a POSIX shell would, without expanding anything.
package shellwords

import (
	"errors"
	"fmt"
	"strings"
)

// Split cuts a command line into words, minding quotes and backslashes as Python's shlex does.
// Nothing is expanded. Its errors do not quote the line, which may hold a secret.
func Split(line string) ([]string, error) {
	var words []string
	var word []byte
	var quote byte
	inWord := false
	for i := 0; i < len(line); i++ {
		switch char := line[i]; {
		case quote != 0 && char == quote:
			quote = 0
		case char == '\\' && quote != '\'':
			if i++; i == len(line) {
				return nil, errors.New("it ends in a backslash that escapes nothing")
			}
			if quote == '"' && line[i] != '"' && line[i] != '\\' {
				word = append(word, char)
			}
			word, inWord = append(word, line[i]), true
		case quote != 0:
			word = append(word, char)
		case char == '"' || char == '\'':
			quote, inWord = char, true
		case !strings.ContainsRune(" \t\r\n", rune(char)):
			word, inWord = append(word, char), true
		case inWord:
			words, word, inWord = append(words, string(word)), word[:0], false
		}
	}
	if quote != 0 {
		return nil, fmt.Errorf("No closing quotation: a %c is left open", quote)
	}
	if inWord {
		words = append(words, string(word))
	}
	return words, nil
}
