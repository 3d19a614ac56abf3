// Package text reads what users save, within limits, as UTF-8.
package text

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxDepth is the deepest nesting of dictionaries and lists that any input may have.
const MaxDepth = 200

// ErrTooDeep refuses input nested past MaxDepth.
var ErrTooDeep = fmt.Errorf("nesting exceeds the limit of %d levels", MaxDepth)

// ErrVaulted refuses a file that Ansible Vault encrypted.
var ErrVaulted = errors.New("it is vaulted, and only the controller can decrypt it: pass its content with the file lookup, or for src and kubeconfig use a local connection")

// ReadAll reads to the end, and refuses more than limit bytes.
func ReadAll(source io.Reader, limit int64) ([]byte, error) {
	if file, ok := source.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Size() > limit {
			return nil, TooLarge(limit)
		}
	}
	data, err := io.ReadAll(io.LimitReader(source, limit+1))
	if int64(len(data)) > limit {
		return nil, TooLarge(limit)
	}
	return data, err
}

// TooLarge is the refusal of input past a size limit.
func TooLarge(limit int64) error {
	return fmt.Errorf("its size exceeds the limit of %d MiB", limit>>20)
}

// ReadFile reads and decodes a file of at most limit bytes. Its errors name the file.
func ReadFile(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := ReadAll(file, limit)
	if err == nil {
		data, err = Decode(data)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return data, nil
}

// Decode drops a byte order mark, and converts from UTF-16 when the mark says so.
func Decode(data []byte) ([]byte, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err == nil && bytes.HasPrefix(data, []byte("$ANSIBLE_VAULT;")) {
		return nil, ErrVaulted
	}
	return data, err
}

// CheckJSONDepth refuses JSON nested past MaxDepth, without building it.
func CheckJSONDepth(data []byte) error {
	depth, quoted := 0, false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case quoted && c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '{' || c == '[':
			depth++
			if depth > MaxDepth {
				return ErrTooDeep
			}
		case c == '}' || c == ']':
			depth--
		}
	}
	return nil
}
