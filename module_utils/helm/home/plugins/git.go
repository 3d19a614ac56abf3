package plugins

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/Masterminds/semver/v3"

	"kubego/module_utils/program"
)

// repositoryVariables are set if Ansible runs from a git hook. They would point our git commands at that repository.
var repositoryVariables = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_QUARANTINE_PATH"}

// checkout is the folder of a git clone.
type checkout string

func (c checkout) exists() bool {
	_, err := os.Stat(filepath.Join(string(c), ".git"))
	return err == nil
}

func (c checkout) git(ctx context.Context, args ...string) (string, error) {
	return c.gitWith(ctx, nil, args...)
}

func (c checkout) gitWith(ctx context.Context, env []string, args ...string) (string, error) {
	return git(ctx, env, append([]string{"-C", string(c)}, args...)...)
}

func git(ctx context.Context, env []string, args ...string) (string, error) {
	call := program.Call{Path: "git", Args: args, Env: append(env, "GIT_TERMINAL_PROMPT=0"), Unset: repositoryVariables, MaxOutput: maxPrintedBytes}
	output, _, err := call.Run(ctx)
	if errors.Is(err, exec.ErrNotFound) {
		return "", errors.New("a plugin from a git repository needs git, which is not on PATH; install it, or give the URL of an archive")
	} else if err != nil {
		return "", fmt.Errorf("git: %w", err)
	}
	return strings.TrimSpace(string(output)), nil
}

// commitOf takes a tag, a branch, a commit, or a constraint that the newest fitting tag meets.
func (c checkout) commitOf(ctx context.Context, version string) (string, error) {
	for _, name := range []string{"origin/" + version, version, c.newestTag(ctx, version)} {
		if commit, err := c.git(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}"); err == nil {
			return commit, nil
		}
	}
	return "", fmt.Errorf("requested version %q does not exist: it is no tag, branch or commit, and no tag meets it", version)
}

func (c checkout) newestTag(ctx context.Context, wanted string) (name string) {
	tags, _ := c.git(ctx, "tag")
	var newest *semver.Version
	for tag := range strings.FieldsSeq(tags) {
		if version, err := semver.NewVersion(tag); err == nil && Satisfies(tag, wanted) && (newest == nil || version.GreaterThan(newest)) {
			newest, name = version, tag
		}
	}
	return name
}

// Satisfies reports whether a version is the wanted one, or meets it as a constraint.
func Satisfies(version, wanted string) bool {
	constraint, badConstraint := semver.NewConstraint(wanted)
	parsed, badVersion := semver.NewVersion(version)
	return version == wanted || badConstraint == nil && badVersion == nil && constraint.Check(parsed)
}

func (c checkout) head(ctx context.Context) string {
	if !c.exists() {
		return ""
	}
	commit, _ := c.git(ctx, "rev-parse", "HEAD")
	return commit
}

func (c checkout) remote(ctx context.Context) string {
	if !c.exists() {
		return ""
	}
	remote, _ := c.git(ctx, "config", "remote.origin.url")
	return remote
}

// isAt reports whether HEAD is the given tag or commit. It is false for a branch, which only the remote can resolve.
func (c checkout) isAt(ctx context.Context, version string) bool {
	tags, _ := c.git(ctx, "tag", "--points-at", "HEAD")
	for tag := range strings.FieldsSeq(tags) {
		if Satisfies(tag, version) {
			return true
		}
	}
	return c.head(ctx) == version
}
