package home

import (
	"context"

	"kubego/module_utils/gitlogin"
)

func (h *Home) gitEnv(remote string) ([]string, error) {
	patience, err := h.patience()
	if err != nil {
		return nil, err
	}
	return gitlogin.Env(h.task, remote, patience)
}

// clone leaves the folder at the given version, or else on the default branch.
func (h *Home) clone(ctx context.Context, into checkout, remote, version string) error {
	env, err := h.gitEnv(remote)
	if err != nil {
		return err
	}
	if _, err := git(ctx, env, "clone", "--quiet", "--recurse-submodules", "--", gitlogin.Strip(remote), string(into)); err != nil || version == "" {
		return err
	}
	commit, err := into.commitOf(ctx, version)
	if err != nil {
		return err
	}
	_, err = into.gitWith(ctx, env, "checkout", "--quiet", "--recurse-submodules", "--detach", commit)
	return err
}
