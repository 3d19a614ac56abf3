package filesync

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"syscall"
)

// extractFile compares a file with the old one, if any, as it arrives, and writes nothing unless they differ.
func (x *extraction) extractFile(name string, old fs.FileInfo, mode fs.FileMode, header *tar.Header, content io.Reader) (rewritten bool, err error) {
	size := header.Size
	if header.Typeflag == tar.TypeLink {
		first := x.members[path.Clean(header.Linkname)]
		if first.kind != file || path.Clean(header.Linkname) == name {
			return false, fmt.Errorf("its archive links %q to %q, which it does not hold", header.Name, header.Linkname)
		}
		if first.content == "" {
			return true, nil
		}
		linked, err := x.root.Open(first.content)
		if err != nil {
			return false, err
		}
		defer linked.Close()
		info, err := linked.Stat()
		if err != nil {
			return false, err
		}
		content, size = linked, info.Size()
	}
	if old != nil && old.Size() == size {
		// A file that cannot be read is simply replaced.
		if existing, err := x.root.Open(name); err == nil {
			defer existing.Close()
			content, err = compare(existing, content, size)
			if content == nil {
				x.members[name] = member{file, name}
				return false, err
			}
		}
	}
	if x.Task.CheckMode {
		return true, nil
	}
	part := x.stage(name)
	x.members[name] = member{file, part}
	return true, x.write(part, old, mode, content)
}

// compare returns nil if the incoming bytes are the file's own, and else a reader of them all.
func compare(existing io.ReaderAt, incoming io.Reader, size int64) (io.Reader, error) {
	theirs, ours := make([]byte, min(size, chunkBytes)), make([]byte, min(size, chunkBytes))
	for offset := int64(0); offset < size; offset += chunkBytes {
		length := min(size-offset, chunkBytes)
		if _, err := io.ReadFull(incoming, theirs[:length]); err != nil {
			return nil, err
		}
		if n, _ := existing.ReadAt(ours[:length], offset); !bytes.Equal(ours[:n], theirs[:length]) {
			return io.MultiReader(io.NewSectionReader(existing, 0, offset), bytes.NewReader(theirs[:length]), incoming), nil
		}
	}
	return nil, nil
}

func (x *extraction) write(part string, old fs.FileInfo, mode fs.FileMode, content io.Reader) error {
	to, err := x.root.OpenFile(part, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if old != nil {
		if owner, ok := old.Sys().(*syscall.Stat_t); ok {
			_ = to.Chown(int(owner.Uid), int(owner.Gid)) // only root may give a file away
		}
	}
	// Otherwise the umask decides.
	if old != nil || !x.NoPreserve {
		err = to.Chmod(mode)
	}
	if err == nil {
		_, err = io.Copy(to, content)
	}
	if err == nil && old != nil {
		// A crash must not lose both the old content and the new.
		err = to.Sync()
	}
	return errors.Join(err, to.Close())
}
