package pod

import (
	"context"

	"kubego/module_utils/ansible"
	"kubego/module_utils/pod/internal/filesync"
	"kubego/module_utils/pod/internal/transport"
)

// Copy copies files and folders to or from a container, and writes only what differs. It honours
// the task's check mode, and records on the task what it changes.
type Copy struct {
	Task      *ansible.Task
	Container Container
	// NoPreserve leaves out owners and modes: what exists keeps its own.
	NoPreserve bool
}

func (c Copy) sync() filesync.Copy {
	return filesync.Copy{Task: c.Task, Shell: c.Container.shell(), NoPreserve: c.NoPreserve}
}

// Upload copies a local file or folder to the container.
func (c Copy) Upload(ctx context.Context, local, remote string) error {
	return c.sync().Upload(ctx, local, remote)
}

// UploadContent makes a file in the container hold the content. A new file gets mode 0600.
func (c Copy) UploadContent(ctx context.Context, content, remote string) error {
	return c.sync().UploadContent(ctx, content, remote)
}

// Download copies a file or folder from the container.
func (c Copy) Download(ctx context.Context, remote, local string) error {
	return c.sync().Download(ctx, remote, local)
}

func (c Container) shell() filesync.Shell { return filesync.Shell{Executor: transport.Container(c)} }

// Put copies one file's bytes to the container. Unlike Upload it always writes, and needs no tar.
func (c Container) Put(ctx context.Context, local, remote string) error {
	return c.shell().Put(ctx, local, remote)
}

// Fetch copies one file's bytes from the container. Unlike Download it always writes, and needs no tar.
func (c Container) Fetch(ctx context.Context, remote, local string) error {
	return c.shell().Fetch(ctx, remote, local)
}

// FileTrouble reports whether a copy failed over a file, here or in the container, and not because
// the container could not be reached.
func FileTrouble(err error) bool { return filesync.IsFileError(err) }
