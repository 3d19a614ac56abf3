package filesync

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strconv"
)

// localError is a failure with a file on this machine.
type localError struct{ error }

func (e *localError) Unwrap() error { return e.error }

// IsFileError reports whether a copy failed over a file, here or in the container, and not because
// the container could not be reached.
func IsFileError(err error) bool {
	_, local := errors.AsType[*localError](err)
	_, remote := errors.AsType[*scriptError](err)
	return local || remote
}

// Put copies one file's bytes to the container. Unlike Upload it always writes, and needs no tar.
func (c Shell) Put(ctx context.Context, local, remote string) error {
	info, err := os.Stat(local)
	if err != nil {
		return &localError{err}
	}
	remote = operand(remote)
	var s script
	s.add(`need cat wc mv; [ ! -d %s ] || die %s`, remote, remote+" is a folder")
	s.add(`part=%s; trap 'rm -f "$part"' EXIT; cat >"$part"`, operand(path.Join(path.Dir(remote), temporaryName())))
	// To cat, a dropped connection is the end of the file.
	s.add(`[ $(wc -c <"$part") -eq %s ] || die 'the file arrived incomplete'; mv -f "$part" %s`, strconv.FormatInt(info.Size(), 10), remote)
	return c.run(ctx, &s, func(to io.Writer) error { return sendFile(to, local, info.Size()) }, io.Discard)
}

func sendFile(to io.Writer, local string, size int64) error {
	handle, err := os.Open(local)
	if err != nil {
		return err
	}
	defer handle.Close()
	_, err = io.CopyN(to, handle, size)
	if errors.Is(err, io.EOF) {
		return fmt.Errorf("%s shrank while it was being copied", local)
	}
	return err
}

// Fetch copies one file's bytes from the container. Unlike Download it always writes, and needs no tar.
func (c Shell) Fetch(ctx context.Context, remote, local string) error {
	removeAbandoned(filepath.Dir(local))
	parent, err := os.OpenRoot(filepath.Dir(local))
	if err != nil {
		return &localError{err}
	}
	defer parent.Close()
	temporaries := newTemporaries(parent)
	defer temporaries.remove()
	part := filepath.Join(parent.Name(), temporaries.add("."))
	handle, err := os.OpenFile(part, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return &localError{err}
	}
	defer handle.Close()
	if old, err := os.Stat(local); err == nil {
		if err := handle.Chmod(old.Mode().Perm()); err != nil {
			return &localError{err}
		}
	}
	var s script
	s.add(`need cat; exec cat %s`, operand(remote))
	if err := c.read(ctx, &s, handle); err != nil {
		if failure, ok := errors.AsType[*os.PathError](err); ok && failure.Path == part {
			return &localError{failure}
		}
		return err
	}
	if err = errors.Join(handle.Sync(), handle.Close()); err == nil {
		err = os.Rename(part, local)
	}
	if err != nil {
		return &localError{err}
	}
	return nil
}
