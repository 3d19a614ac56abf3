package filesync

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"regexp"
)

// GNU tar exits with 1 for a file that grew, such as a log, though its copy is a true earlier state.
var onlyGrew = regexp.MustCompile(`^(tar: .*: file changed as we read it\n?)+$`)

// Download copies a file or folder from the container.
func (c Copy) Download(ctx context.Context, remote, local string) error {
	c, end := c.withProgress("copying from " + remote)
	defer end()
	return againIfDestinationAppeared(func() error { return c.download(ctx, remote, local) })
}

func (c Copy) download(ctx context.Context, remote, local string) error {
	var s script
	s.add("need tar")
	s.describe(remote)
	parent, name := path.Split(remote)
	// A link at the top is followed, as the files of a ConfigMap's volume are links.
	s.add(`if [ -d "$p" ]; then cd -P "$p"; exec tar -cf - .; elif [ -f "$p" ]; then cd -P %s; exec tar -chf - %s; fi`, operand(parent), operand(name))

	into := &extraction{Copy: c}
	defer into.discard()
	send := func(to io.Writer) error {
		err := c.Shell.read(ctx, &s, to)
		if failure, ok := errors.AsType[*scriptError](err); ok && failure.code == 1 && onlyGrew.MatchString(failure.stderr) {
			c.Task.Warn("%s: %s", c.Shell, failure.stderr)
			return nil
		}
		return err
	}
	if err := pipe(send, func(from *bufio.Reader) error { return into.receive(from, remote, local) }); err != nil {
		return err
	}
	return into.commit()
}

func (x *extraction) receive(from *bufio.Reader, remote, local string) error {
	destination, err := localEndpoint(local)
	if err != nil {
		return err
	}
	source, err := readEndpoint(from, destination)
	switch {
	case err != nil:
		return err
	case source.kind == missing:
		return fmt.Errorf("%s does not exist in remote pod filesystem", remote)
	case source.kind != file && source.kind != folder:
		return fmt.Errorf("%s: %s is not a file or a folder", x.Shell, remote)
	}
	if goesInside(remote, source, local, destination) {
		local = filepath.Join(local, path.Base(remote))
		destination, err = localEndpoint(local)
	} else if destination.kind == file {
		local, err = filepath.EvalSymlinks(local)
	}
	if err == nil {
		err = checkReplaceable(local, destination.kind, source.kind)
	}
	if err != nil {
		return err
	}
	x.top = trimFolderSuffix(local)
	if source.kind == file {
		x.top, x.single = filepath.Dir(local), filepath.Base(local)
	}
	if err := x.unpack(from); err != nil {
		return fmt.Errorf("cannot copy %s from %s: %w", remote, x.Shell, err)
	}
	return nil
}
