package helm

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"

	"kubego/module_utils/ansible"
	"kubego/module_utils/helm/home"
	"kubego/module_utils/helm/internal/manifests"
	"kubego/module_utils/manifest"
	"kubego/module_utils/program"
)

// postRenderer replaces the SDK's, which a signal does not stop.
type postRenderer func(*bytes.Buffer) (*bytes.Buffer, error)

func (p postRenderer) Run(rendered *bytes.Buffer) (*bytes.Buffer, error) { return p(rendered) }

func newPostRenderer(ctx context.Context, files *home.Home, name string) (postRenderer, error) {
	path, err := exec.LookPath(ansible.ExpandPath(name))
	if err != nil {
		return nil, fmt.Errorf("post_renderer: %w", err)
	}
	return func(rendered *bytes.Buffer) (*bytes.Buffer, error) {
		output, stderr, err := files.Settings.RunForCluster(ctx, program.Call{Path: path, Input: rendered.Bytes(), MaxOutput: manifest.MaxBytes})
		if err != nil {
			return nil, fmt.Errorf("post_renderer %s: %w", name, err)
		}
		// A script whose pipeline broke still exits with 0.
		if holdsNothing(output) && !holdsNothing(rendered.Bytes()) {
			return nil, fmt.Errorf("post_renderer %s printed nothing, which would delete all of the release's objects\n%s", name, stderr)
		}
		return bytes.NewBuffer(output), nil
	}, nil
}

func holdsNothing(rendered []byte) bool {
	objects, err := manifests.Parse(string(rendered))
	return err == nil && len(objects) == 0
}
