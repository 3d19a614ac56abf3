package atomicfile

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"syscall"
)

const (
	accessACL = "system.posix_acl_access"
	// maxAttributeBytes is the kernel's limit for a value, and for the list of names.
	maxAttributeBytes = 64 << 10
)

// ofContent are the attributes that the kernel drops or recomputes when a file's content changes.
var ofContent = []string{"security.capability", "security.ima", "security.evm"}

// copyExtendedAttributes keeps a file's ACL, its SELinux label and the like. Only the ACL must be kept, since without
// it the file's group would get all that the ACL grants to anyone.
func copyExtendedAttributes(from, to string) error {
	buffer := make([]byte, maxAttributeBytes)
	size, err := syscall.Listxattr(from, buffer)
	if err != nil {
		return nil //nolint:nilerr // the file system has none
	}
	names := strings.Split(string(bytes.TrimRight(buffer[:size], "\x00")), "\x00")
	if !slices.Contains(names, accessACL) {
		_ = syscall.Removexattr(to, accessACL) // one that came from the folder's default
	}
	for _, name := range names {
		if name == "" || slices.Contains(ofContent, name) {
			continue
		}
		size, err := syscall.Getxattr(from, name, buffer)
		if err == nil {
			err = syscall.Setxattr(to, name, buffer[:size], 0)
		}
		if err != nil && name == accessACL {
			return fmt.Errorf("cannot keep its ACL: %w", err)
		}
	}
	return nil
}
