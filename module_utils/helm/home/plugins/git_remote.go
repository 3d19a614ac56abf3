package plugins

import (
	"context"

	"kubego/module_utils/gitlogin"
)

func (m Manager) gitEnv(remote string) ([]string, error) {
	idleTimeout, err := m.Downloads.IdleTimeout()
	if err != nil {
		return nil, err
	}
	logins := gitlogin.New(m.Task, idleTimeout)
	if _, err := logins.Remove(remote); err != nil {
		return nil, err
	}
	return logins.Env(), nil
}

// clone leaves the folder at the given version, or else on the default branch.
func (m Manager) clone(ctx context.Context, into checkout, remote, version string) error {
	env, err := m.gitEnv(remote)
	if err != nil {
		return err
	}
	_, err = git(ctx, env, "clone", "--quiet", "--recurse-submodules", "--", gitlogin.Strip(remote), string(into))
	if err != nil || version == "" {
		return err
	}
	commit, err := into.commitOf(ctx, version)
	if err != nil {
		return err
	}
	_, err = into.gitWith(ctx, env, "checkout", "--quiet", "--recurse-submodules", "--detach", commit)
	return err
}
