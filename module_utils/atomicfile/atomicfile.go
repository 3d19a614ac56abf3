// Package atomicfile replaces files so that a reader, or a crash, sees the old content or the new.
package atomicfile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"syscall"
)

// Attributes are what a file must have. For one that is nil it keeps what it has. A new file then gets
// what any other would: this process's user and group, and 0666 less the umask.
type Attributes struct {
	Mode     *fs.FileMode
	UID, GID *int
}

// Write replaces the file at path, or the one that it links to, and keeps its owner where permitted.
func Write(path string, data []byte, mode fs.FileMode) error {
	return Replace(path, data, Attributes{Mode: &mode})
}

// Replace is Write with any attributes. If one of them cannot be set, the file stays as it was.
func Replace(path string, data []byte, attributes Attributes) error {
	path = resolve(path)
	old, _ := os.Stat(path)
	initial := fs.FileMode(0o600)
	if attributes.Mode == nil && old == nil {
		initial = 0o666
	}
	// The name is cut so that the longest one leaves room for the rest.
	temporary := filepath.Join(filepath.Dir(path), fmt.Sprintf(".%.50s.%d", filepath.Base(path), rand.Uint64()))
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, initial)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	if old != nil {
		keepOwner(file, old)
	}
	_, err = file.Write(data)
	if old != nil {
		err = errors.Join(err, copyExtendedAttributes(path, temporary))
	}
	if old != nil && attributes.Mode == nil {
		// This comes before Apply, so that a new owner does not inherit the setuid bit.
		err = errors.Join(err, file.Chmod(old.Mode()))
	}
	if err = errors.Join(err, attributes.Apply(file), file.Sync(), file.Close()); err == nil {
		err = os.Rename(temporary, path)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Join(err, os.Remove(temporary)))
	}
	return nil
}

// keepOwner does what it may: only root can give a file away, but a group's member can keep the group.
func keepOwner(file *os.File, old fs.FileInfo) {
	if owner, ok := old.Sys().(*syscall.Stat_t); ok && file.Chown(int(owner.Uid), int(owner.Gid)) != nil {
		_ = file.Chown(-1, int(owner.Gid))
	}
}

// Apply gives the attributes to an open file. The owner goes first, because changing it clears the setuid bit.
func (a Attributes) Apply(file *os.File) error {
	if a.UID != nil || a.GID != nil {
		unchanged := new(-1)
		if err := file.Chown(*cmp.Or(a.UID, unchanged), *cmp.Or(a.GID, unchanged)); err != nil {
			return err
		}
	}
	if a.Mode == nil {
		return nil
	}
	return file.Chmod(*a.Mode)
}

// Lock keeps other tasks from editing path until unlock is called. It locks the folder, because
// Write replaces the file and a lock file would be left behind.
func Lock(path string) (unlock func(), err error) {
	folder, err := os.Open(filepath.Dir(resolve(path)))
	if err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w", path, err)
	}
	if err := syscall.Flock(int(folder.Fd()), syscall.LOCK_EX); err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w", path, errors.Join(err, folder.Close()))
	}
	return func() { _ = folder.Close() }, nil
}

func resolve(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}
