package ansible

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"kubego/module_utils/text"
)

// Python holds a byte that is not UTF-8 as a lone surrogate, U+DC80 to U+DCFF, and escapes it so in
// JSON and in its own literals. The second half of a surrogate pair can look the same.
var escapedByte = regexp.MustCompile(`\\u[dD][cC][89a-fA-F]`)

// decodeJSON reads one value, with numbers as json.Number. A string keeps the bytes in it that are not
// UTF-8, which encoding/json would replace with U+FFFD.
func decodeJSON(data []byte) (any, error) {
	if err := text.CheckJSONDepth(data); err != nil {
		return nil, err
	}
	mayHoldBytes := !utf8.Valid(data) || escapedByte.Match(data)
	if mayHoldBytes {
		data = bytesToRunes(string(data))
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var value any
	if err := decoder.Decode(&value); err != nil {
		return nil, err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("more text follows the first value")
	}
	if mayHoldBytes {
		value = runesToBytes(value)
	}
	return value, nil
}

// bytesToRunes rewrites JSON so that its strings decode to one rune for each of their bytes, as in Latin-1.
func bytesToRunes(source string) []byte {
	out := make([]byte, 0, len(source)+len(source)/2)
	for source != "" {
		decoded, length := source[:1], 1
		if source[0] == '\\' {
			decoded, length = nonASCIIEscape(source)
		}
		for _, b := range []byte(decoded) {
			out = utf8.AppendRune(out, rune(b))
		}
		source = source[length:]
	}
	return out
}

// nonASCIIEscape gives the bytes that an escape stands for, and its length. It gives any other escape back as written.
func nonASCIIEscape(source string) (decoded string, length int) {
	if r := surrogatePair(source); r != utf8.RuneError {
		return string(r), 2 * unicodeEscapeLength
	}
	if b, ok := loneSurrogateByte(source); ok {
		return string([]byte{b}), unicodeEscapeLength
	}
	if r := unicodeEscape(source); r >= utf8.RuneSelf {
		return string(r), unicodeEscapeLength
	}
	length = min(2, len(source))
	return source[:length], length
}

const unicodeEscapeLength = len(`\u0000`)

// unicodeEscape reads the \uXXXX that source starts with, or returns 0.
func unicodeEscape(source string) rune {
	if len(source) < unicodeEscapeLength || !strings.HasPrefix(source, `\u`) {
		return 0
	}
	code, _ := strconv.ParseUint(source[2:unicodeEscapeLength], 16, 16)
	return rune(code)
}

// loneSurrogateByte reads the escapedByte that source starts with.
func loneSurrogateByte(source string) (b byte, ok bool) {
	r := unicodeEscape(source)
	return byte(r), r >= 0xdc80 && r <= 0xdcff
}

// runesToBytes undoes bytesToRunes in a decoded value.
func runesToBytes(value any) any {
	switch typed := value.(type) {
	case string:
		return latin1Bytes(typed)
	case []any:
		for i, item := range typed {
			typed[i] = runesToBytes(item)
		}
	case map[string]any:
		converted := make(map[string]any, len(typed))
		for key, item := range typed {
			converted[latin1Bytes(key)] = runesToBytes(item)
		}
		return converted
	}
	return value
}

func latin1Bytes(runes string) string {
	out := make([]byte, 0, len(runes))
	for _, r := range runes {
		out = append(out, byte(r))
	}
	return string(out)
}

// isUTF8 reports whether every string and key in a decoded value is UTF-8.
func isUTF8(value any) bool {
	switch typed := value.(type) {
	case string:
		return utf8.ValidString(typed)
	case []any:
		for _, item := range typed {
			if !isUTF8(item) {
				return false
			}
		}
	case map[string]any:
		for key, item := range typed {
			if !utf8.ValidString(key) || !isUTF8(item) {
				return false
			}
		}
	}
	return true
}
