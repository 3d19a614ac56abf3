package pack

import (
	"bytes"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"kubego/sdk/collection"
	"kubego/sdk/project"
)

func git(p *project.Project, args ...string) (string, error) {
	var complaint bytes.Buffer
	command := exec.Command("git", args...)
	command.Dir, command.Stderr = p.Dir, &complaint
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("git %s failed in %s: %w: %s", args[0], p.Dir, err, bytes.TrimSpace(complaint.Bytes()))
	}
	return string(output), nil
}

// checkTagged fails unless the checkout is just what the tag of its version holds.
func checkTagged(p *project.Project) error {
	changes, err := git(p, "status", "--porcelain", "--untracked-files=normal")
	if err != nil {
		return fmt.Errorf("a release is made from a commit: %w", err)
	}
	if changes != "" {
		return fmt.Errorf("a release is made from a commit, so commit or remove these changes:\n%s", strings.TrimRight(changes, "\n"))
	}
	tags, err := git(p, "tag", "--points-at", "HEAD")
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(strings.Fields(tags), func(tag string) bool { return strings.TrimPrefix(tag, "v") == p.Version }) {
		return fmt.Errorf("galaxy.yml has the version %s, and this commit has no tag of that name: run `git tag v%[1]s`", p.Version)
	}
	return nil
}

// dropUncommitted leaves out the files that git ignores, which another clone would not have.
func dropUncommitted(c *collection.Collection, p *project.Project) error {
	listed, err := git(p, "ls-files", "-z", "--others", "--ignored", "--exclude-standard")
	for name := range strings.SplitSeq(listed, "\x00") {
		delete(c.Files, name)
	}
	return err
}
