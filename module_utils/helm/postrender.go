package helm

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"time"

	"kubego/module_utils/ansible"
)

// postRenderer stands in for the SDK's, which a signal does not stop.
type postRenderer func(*bytes.Buffer) (*bytes.Buffer, error)

func (p postRenderer) Run(manifest *bytes.Buffer) (*bytes.Buffer, error) { return p(manifest) }

func newPostRenderer(ctx context.Context, program string) (postRenderer, error) {
	path, err := exec.LookPath(ansible.ExpandPath(program))
	if err != nil {
		return nil, fmt.Errorf("post_renderer: %w", err)
	}
	return func(manifest *bytes.Buffer) (*bytes.Buffer, error) {
		var stdout, stderr bytes.Buffer
		command := exec.CommandContext(ctx, path)
		command.Stdin, command.Stdout, command.Stderr = bytes.NewReader(manifest.Bytes()), &stdout, &stderr
		// A child that outlives the program would hold its pipes open.
		command.WaitDelay = time.Second
		if err := command.Run(); err != nil {
			return nil, fmt.Errorf("post_renderer %s: %w\n%s", program, err, &stderr)
		}
		// A script whose pipeline broke still exits with 0.
		if holdsNothing(&stdout) && !holdsNothing(manifest) {
			return nil, fmt.Errorf("post_renderer %s printed nothing, which would delete all of the release's objects\n%s", program, &stderr)
		}
		return &stdout, nil
	}, nil
}

func holdsNothing(manifest *bytes.Buffer) bool {
	objects, err := parseManifest(manifest.String())
	return err == nil && len(objects) == 0
}
