package ansible

import (
	"errors"
	"os"
	"slices"
	"strings"
)

// ErrReadOnly is the refusal of a write or a command under kubego_read_only.
var ErrReadOnly = errors.New("kubego_read_only is set, which allows no write and no command; run with --check, or unset it")

// IsReadOnly reports kubego_read_only, which the plugins pass on in the environment. A value that is not clearly false counts as true.
func IsReadOnly() bool {
	return !slices.Contains([]string{"", "0", "f", "false", "n", "no", "off"}, strings.ToLower(os.Getenv("KUBEGO_READ_ONLY")))
}
