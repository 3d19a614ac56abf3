// Package gitlogin hands git the login in a remote's URL by its environment, so that no process list
// or .git/config shows it.
package gitlogin

import (
	"errors"
	"fmt"
	"math"
	"net/url"
	"regexp"
	"strings"
	"time"

	"kubego/module_utils/ansible"
)

var (
	// Git takes characters in a password that Go's URL parser refuses.
	loginInURL = regexp.MustCompile(`^((?i:https?)://)([^/]*)@([^/?#]*)`)
	// A repository's path has two parts, unless // or .git ends it.
	repositoryPath = regexp.MustCompile(`^([^?#=]*?\.git)(?:[/?#]|$)|^([^?#=]+?)//|^((?:/[^/?#=]+){0,2})`)
)

// Strip gives an http or https remote without its login, and any other as it is.
func Strip(remote string) string { return loginInURL.ReplaceAllString(remote, "$1$3") }

type login struct {
	scheme, host, user, password string
	hasPassword                  bool
	// aliased says that git knows the login by its alias. Otherwise it goes by the host and the repository's path.
	aliased    bool
	repository string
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
	user, password = unescape(user), unescape(password)
	if strings.ContainsAny(user+password, "\r\n") {
		return nil, "", errors.New("its user or password holds a line break")
	}
	return &login{scheme: parts[1], host: parts[3], user: user, password: password, hasPassword: hasPassword}, remote[len(parts[0]):], nil
}

func idleVariables(idleTimeout time.Duration) []string {
	return []string{"GIT_HTTP_LOW_SPEED_LIMIT=1", fmt.Sprintf("GIT_HTTP_LOW_SPEED_TIME=%.0f", math.Ceil(idleTimeout.Seconds()))}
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
