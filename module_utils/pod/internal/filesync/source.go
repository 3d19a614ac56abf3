package filesync

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// item is one thing to upload.
type item struct {
	// name is its path below the upload's root, which is ".".
	name string
	state
	// owner is "uid:gid", or empty for the container's user.
	owner string
	// keepExisting says that the mode and owner are only defaults: an existing file keeps its own.
	keepExisting bool
	size         int64
	target       string
	write        func(io.Writer) error
}

func localItem(name, path string, info fs.FileInfo) (it item, err error) {
	it = item{name: name, state: state{kindOf(info.Mode()), info.Mode().Perm()}}
	if owner, ok := info.Sys().(*syscall.Stat_t); ok {
		it.owner = fmt.Sprintf("%d:%d", owner.Uid, owner.Gid)
	}
	switch it.kind {
	case file:
		size := info.Size()
		it.size, it.write = size, func(to io.Writer) error { return sendFile(to, path, size) }
	case symlink:
		it.target, err = os.Readlink(path)
	}
	return it, err
}

// listLocal lists a file, or a folder and all below it with parents first. Only a link at the top is followed.
func (c Copy) listLocal(local string) (items []item, err error) {
	top, err := filepath.EvalSymlinks(local)
	if err != nil {
		return nil, err
	}
	err = filepath.Walk(top, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		name, err := filepath.Rel(top, path)
		if err != nil {
			return err
		}
		it, err := localItem(name, path, info)
		if c.NoPreserve {
			it.keepExisting, it.owner, it.mode = true, "", it.mode&^0o022
		}
		if it.kind == special {
			c.Task.Warn("%s was not copied: it is not a file, a folder or a link.", path)
		} else {
			items = append(items, it)
		}
		return err
	})
	return items, err
}

// matches reports whether what the container has is the item's content.
func (it item) matches(found remoteState) (bool, error) {
	switch {
	case it.kind != found.kind:
		return false, nil
	case it.kind == symlink:
		return found.content == it.target, nil
	case it.kind == folder:
		return true, nil
	}
	hash := sha256.New()
	err := it.write(hash)
	return found.content == hex.EncodeToString(hash.Sum(nil)), err
}
