package filesync

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"strings"
)

// Upload copies a local file or folder to the container.
func (c Copy) Upload(ctx context.Context, local, remote string) error {
	c, end := c.withProgress("copying to " + remote)
	defer end()
	return againIfDestinationAppeared(func() error { return c.uploadPath(ctx, local, remote) })
}

func (c Copy) uploadPath(ctx context.Context, local, remote string) error {
	source, err := localEndpoint(local)
	switch {
	case err != nil:
		return err
	case source.kind == missing:
		return fmt.Errorf("%s does not exist in local filesystem", local)
	case source.kind == special:
		return fmt.Errorf("%s is not a file or a folder", local)
	}
	items, err := c.listLocal(local)
	if err != nil {
		return err
	}
	destination, err := c.Shell.inspect(ctx, remote, source)
	if err != nil {
		return err
	}
	if goesInside(local, source, remote, destination) {
		if destination.kind == file {
			return checkReplaceable(remote, file, folder)
		}
		remote = strings.TrimRight(remote, "/") + "/" + filepath.Base(local)
		if destination, err = c.Shell.inspect(ctx, remote, endpoint{}); err != nil {
			return err
		}
	}
	return c.upload(ctx, items, remote, destination)
}

// UploadContent makes a file in the container hold the content. A new file gets mode 0600.
func (c Copy) UploadContent(ctx context.Context, content, remote string) error {
	c, end := c.withProgress("copying to " + remote)
	defer end()
	if strings.HasSuffix(remote, "/") {
		return fmt.Errorf("%s names a folder; content needs the path of a file", remote)
	}
	destination, err := c.Shell.inspect(ctx, remote, endpoint{})
	if err != nil {
		return err
	}
	write := func(to io.Writer) error {
		_, err := io.WriteString(to, content)
		return err
	}
	return c.upload(ctx, []item{{state: state{file, 0o600}, keepExisting: true, size: int64(len(content)), write: write}}, remote, destination)
}

// inspect also checks for the tools, so that check mode fails where a real run would.
func (c Shell) inspect(ctx context.Context, remote string, source endpoint) (found endpoint, err error) {
	var s script
	s.add("need tar stat sha256sum mkdir mv rm chmod")
	s.describe(remote)
	err = pipe(func(to io.Writer) error { return c.read(ctx, &s, to) }, func(from *bufio.Reader) (err error) {
		found, err = readEndpoint(from, source)
		return err
	})
	return found, err
}

// upload makes remote itself the first of the items.
func (c Copy) upload(ctx context.Context, items []item, remote string, destination endpoint) error {
	if err := checkReplaceable(remote, destination.kind, items[0].kind); err != nil {
		return fmt.Errorf("%s: %w", c.Shell, err)
	}
	root := remote
	if items[0].kind == folder {
		// The destination may be /tmp, or a volume.
		items[0].keepExisting = destination.kind == folder
	} else {
		root, items[0].name = path.Split(remote)
	}
	var found map[string]remoteState
	if destination.kind != missing {
		var err error
		if found, err = c.Shell.statAll(ctx, root, items); err != nil {
			return err
		}
	}
	var diff changes
	work := installation{root: root, isNew: items[0].kind == folder && destination.kind == missing}
	for _, it := range items {
		there, exists := found[it.name]
		if !exists {
			there.kind = missing
		}
		shown := path.Join(root, it.name)
		if err := checkReplaceable(shown, there.kind, it.kind); err != nil {
			return fmt.Errorf("%s: %w", c.Shell, err)
		}
		if it.keepExisting && there.kind == it.kind {
			it.mode, it.owner = there.mode, there.owner
		}
		same, err := it.matches(there)
		switch {
		case err != nil:
			return err
		case !same:
			work.written = append(work.written, it)
		case it.kind != symlink && it.mode != there.mode:
			work.chmodded = append(work.chmodded, it)
		default:
			continue
		}
		diff.add(shown, there.state, it.state, !same)
	}
	if diff.empty() {
		return nil
	}
	if !c.Task.CheckMode {
		if touched, err := work.run(ctx, c.Shell); err != nil {
			if touched {
				c.Task.SetChanged()
			}
			return err
		}
	}
	diff.record(c.Task, c.Shell.String())
	return nil
}
