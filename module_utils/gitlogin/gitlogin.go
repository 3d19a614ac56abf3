// Package gitlogin hands git the login in a remote's URL by its environment, so that no process list
// or .git/config shows it.
package gitlogin

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net/url"
	"os"
	"regexp"
	"strings"
	"time"

	"kubego/module_utils/ansible"
)

// helper is git's way to be told a password for one server. A header would follow a redirect to another.
const helper = `!f() { printf 'username=%s\npassword=%s\n' "$KUBEGO_GIT_USERNAME" "$KUBEGO_GIT_PASSWORD"; }; f`

var (
	// Git takes characters in a password that Go's URL parser refuses.
	loginInURL = regexp.MustCompile(`^((?i:https?)://)([^/]*)@([^/?#]*)`)
	// The path to which Env confines a login has two parts, unless // or .git ends it.
	repositoryPath = regexp.MustCompile(`^([^?#=]*?\.git)(?:[/?#]|$)|^([^?#=]+?)//|^((?:/[^/?#=]+){0,2})`)
)

// Strip gives an http or https remote without its login, and any other as it is.
func Strip(remote string) string { return loginInURL.ReplaceAllString(remote, "$1$3") }

// Env gives the variables that hold what Strip cuts from a remote, and how long its server may be silent.
func Env(task *ansible.Task, remote string, patience time.Duration) ([]string, error) {
	found, path, err := cut(task, remote)
	if found == nil {
		return deadline(patience), err
	}
	server := "credential." + found.scheme + found.host
	repository := server + cmp.Or(repositoryPath.FindStringSubmatch(path)[1:]...)
	// With a password, the empty helper keeps the user's own from answering for this repository, or storing it.
	// Without one they are asked first. Ours is the last resort for the whole server, as submodules need.
	own := repository + ".username=" + found.user
	if found.hasPassword {
		own = repository + ".helper="
	}
	return append(deadline(patience), configure(os.Getenv(settingsVariable), own, server+".helper="+helper),
		"KUBEGO_GIT_USERNAME="+found.user, "KUBEGO_GIT_PASSWORD="+found.password), nil
}

type login struct {
	scheme, host, user, password string
	hasPassword                  bool
}

// cut gives a remote's login, or nil, and what follows its host.
func cut(task *ansible.Task, remote string) (found *login, rest string, err error) {
	parts := loginInURL.FindStringSubmatch(remote)
	if parts == nil {
		if ansible.URLPasswords(remote) != nil {
			err = errors.New("git takes a password only in an http or https URL, with any slash in it written %2F")
		}
		return nil, "", err
	}
	task.Secret(ansible.URLPasswords(remote)...)
	user, password, hasPassword := strings.Cut(parts[2], ":")
	if user, password = unescape(user), unescape(password); strings.ContainsAny(user+password, "\r\n") {
		return nil, "", errors.New("its user or password holds a line break")
	}
	return &login{parts[1], parts[3], user, password, hasPassword}, remote[len(parts[0]):], nil
}

func deadline(patience time.Duration) []string {
	return []string{"GIT_HTTP_LOW_SPEED_LIMIT=1", fmt.Sprintf("GIT_HTTP_LOW_SPEED_TIME=%.0f", math.Ceil(patience.Seconds()))}
}

// settingsVariable is how git passes on its -c flags. GIT_CONFIG_COUNT would need git 2.31.
const settingsVariable = "GIT_CONFIG_PARAMETERS"

func configure(inherited string, settings ...string) string {
	words := []string{inherited}
	for _, setting := range settings {
		words = append(words, "'"+strings.ReplaceAll(setting, "'", `'\''`)+"'")
	}
	return settingsVariable + "=" + strings.TrimSpace(strings.Join(words, " "))
}

// unescape leaves a % that starts no escape, as git does.
func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}
