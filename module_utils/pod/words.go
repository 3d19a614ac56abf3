package pod

import (
	"strings"

	"kubego/module_utils/internal/shellwords"
)

// Split cuts a command line into words, minding quotes and backslashes as Python's shlex does.
// Nothing is expanded. Its errors do not quote the line, which may hold a secret.
func Split(line string) ([]string, error) { return shellwords.Split(line) }

var quoter = strings.NewReplacer("'", `'\''`, "\n", `'"$nl"'`)

// quote makes text one word of a script, which stays on one line.
func quote(text string) string { return "'" + quoter.Replace(text) + "'" }
