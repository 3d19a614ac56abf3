// Package gitlogin hands git the login in a remote's URL by its environment, so that no process list
// or .git/config shows it.
package gitlogin

import (
	"errors"
	"fmt"
	"math"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"kubego/module_utils/ansible"
)

// helper is git's way to be told a password for one server. A header would follow a redirect to another.
const helper = `!f() { printf 'username=%s\npassword=%s\n' "$KUBEGO_GIT_USERNAME" "$KUBEGO_GIT_PASSWORD"; }; f`

var loginInURL = regexp.MustCompile(`^((?i:https?)://)[^/]*@`)

// Strip gives an http or https remote without its login, and any other as it is.
func Strip(remote string) string { return loginInURL.ReplaceAllString(remote, "$1") }

// Env gives the variables that hold what Strip cuts from a remote, and how long its server may be silent.
func Env(task *ansible.Task, remote string, patience time.Duration) (env []string, err error) {
	env = []string{"GIT_HTTP_LOW_SPEED_LIMIT=1", fmt.Sprintf("GIT_HTTP_LOW_SPEED_TIME=%.0f", math.Ceil(patience.Seconds()))}
	if !loginInURL.MatchString(remote) {
		if ansible.URLPasswords(remote) != nil {
			return nil, errors.New("git takes a password only in an http or https URL")
		}
		return env, nil
	}
	task.Secret(ansible.URLPasswords(remote)...)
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
	for _, value := range []string{"", helper} {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=credential.%s://%s.helper", count, address.Scheme, address.Host), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, value))
		count++
	}
	return append(env, "GIT_CONFIG_COUNT="+strconv.Itoa(count), "KUBEGO_GIT_USERNAME="+address.User.Username(), "KUBEGO_GIT_PASSWORD="+password), nil
}
