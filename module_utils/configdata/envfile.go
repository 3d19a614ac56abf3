package configdata

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/util/validation"

	"kubego/module_utils/ansible"
	"kubego/module_utils/text"
)

// maxEnvFileBytes leaves room for keys, comments and UTF-16 around maxBytes of values.
const maxEnvFileBytes = 16 << 20

func (v *values) addEnvFile(task *ansible.Task, path string) error {
	content, err := task.ReadFile(path, maxEnvFileBytes)
	if errors.Is(err, text.ErrVaulted) {
		return fmt.Errorf("%s: %w", path, errVaulted)
	} else if err != nil {
		return err
	}
	return v.addEnvLines(task, path, string(content))
}

// addEnvLines names a bad line only by its number, since it may be the rest of a value.
func (v *values) addEnvLines(task *ansible.Task, path, content string) error {
	number, before := 0, len(v.content)
	for line := range strings.Lines(content) {
		number++
		origin := fmt.Sprintf("%s, line %d", path, number)
		if !utf8.ValidString(line) {
			return fmt.Errorf("%s is not UTF-8; use from_files for binary data", origin)
		}
		line = strings.TrimLeftFunc(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"), unicode.IsSpace)
		if line == "" || line[0] == '#' {
			continue
		}
		key, value, assigned := strings.Cut(line, "=")
		if len(validation.IsEnvVarName(key))+len(validation.IsConfigMapKey(key)) > 0 {
			return fmt.Errorf("%s is not KEY=value. A key has letters, digits, -, _ and dots, and starts with no digit; "+
				"export, a space before the = and a value of several lines are not understood", origin)
		}
		if !assigned {
			if value, assigned = os.LookupEnv(key); !assigned {
				return fmt.Errorf("%s has no =, and names no variable of the task's environment; "+
					"if it is the rest of a value, join it to the line before, and for an empty value add =", origin)
			}
		}
		if err := v.add(key, value, origin); err != nil {
			return err
		}
	}
	if len(v.content) == before {
		task.Warn("from_env_file: %s has no keys.", path)
	}
	return nil
}
