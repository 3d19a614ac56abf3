package home

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"

	"kubego/module_utils/ansible"
)

// loginHelper is git's way to be told a password for one server. A header would follow a redirect to another.
const loginHelper = `!f() { printf 'username=%s\npassword=%s\n' "$KUBEGO_GIT_USERNAME" "$KUBEGO_GIT_PASSWORD"; }; f`

var loginInURL = regexp.MustCompile(`^((?i:https?)://)[^/]*@`)

// withoutLogin is the remote as process lists and .git/config may show it.
func withoutLogin(remote string) string { return loginInURL.ReplaceAllString(remote, "$1") }

// gitEnv holds the login that withoutLogin cuts from a remote, and how long its server may be silent.
func (h *Home) gitEnv(remote string) (env []string, err error) {
	patience, err := h.patience()
	if err != nil {
		return nil, err
	}
	env = []string{"GIT_HTTP_LOW_SPEED_LIMIT=1", fmt.Sprintf("GIT_HTTP_LOW_SPEED_TIME=%.0f", math.Ceil(patience.Seconds()))}
	if !loginInURL.MatchString(remote) {
		if ansible.URLPasswords(remote) != nil {
			return nil, errors.New("git takes a password only in an http or https URL")
		}
		return env, nil
	}
	h.task.Secret(ansible.URLPasswords(remote)...)
	address, err := url.Parse(remote)
	if err != nil {
		return nil, errors.New("it is not a valid URL; percent-encode the special characters of its user and password")
	}
	password, _ := address.User.Password()
	if strings.ContainsAny(address.User.Username()+password, "\r\n") {
		return nil, errors.New("its user or password holds a line break")
	}
	// The empty helper keeps the user's own from storing the password.
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	for _, helper := range []string{"", loginHelper} {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=credential.%s://%s.helper", count, address.Scheme, address.Host), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, helper))
		count++
	}
	return append(env, "GIT_CONFIG_COUNT="+strconv.Itoa(count), "KUBEGO_GIT_USERNAME="+address.User.Username(), "KUBEGO_GIT_PASSWORD="+password), nil
}

// clone leaves the folder at the given version, or else on the default branch.
func (h *Home) clone(ctx context.Context, into checkout, remote, version string) error {
	env, err := h.gitEnv(remote)
	if err != nil {
		return err
	}
	if _, err := git(ctx, env, "clone", "--quiet", "--recurse-submodules", "--", withoutLogin(remote), string(into)); err != nil || version == "" {
		return err
	}
	commit, err := into.commitOf(ctx, version)
	if err != nil {
		return err
	}
	_, err = into.gitWith(ctx, env, "checkout", "--quiet", "--recurse-submodules", "--detach", commit)
	return err
}
