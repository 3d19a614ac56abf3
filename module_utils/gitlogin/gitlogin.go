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
	"slices"
	"strings"
	"time"

	"kubego/module_utils/ansible"
)

// helper is git's way to be told a password for one server. A header would follow a redirect to another.
const helper = `!f() { printf 'username=%%s\npassword=%%s\n' "$KUBEGO_GIT_USERNAME_%d" "$KUBEGO_GIT_PASSWORD_%[1]d"; }; f`

var (
	// Git takes characters in a password that Go's URL parser refuses.
	loginInURL = regexp.MustCompile(`^((?i:https?)://)([^/]*)@([^/?#]*)`)
	// A kustomization's folder may follow the repository's path, which has two parts unless _git/NAME, .git or // ends it.
	repositoryPath = regexp.MustCompile(`^([^?#=]*?/_git/[^/?#=]+)|^([^?#=]*?\.git)(?:[/?#]|$)|^([^?#=]+?)//|^((?:/[^/?#=]+){0,2})`)
)

// Strip gives an http or https remote without its login, and any other as it is.
func Strip(remote string) string { return loginInURL.ReplaceAllString(remote, "$1$3") }

// Logins are those of the remotes that git may be asked for.
type Logins struct {
	task *ansible.Task
	// inherited is the user's own GIT_CONFIG_PARAMETERS. That is how git passes on its -c flags;
	// GIT_CONFIG_COUNT would need git 2.31.
	inherited string
	count     int
	// latest spares the environment, which is limited in size, a login that each file of a repository repeats.
	latest       map[string]string
	variables    []string
	repositories []string
	servers      []string
}

// New starts with no login. A server may be silent for as long as patience.
func New(task *ansible.Task, patience time.Duration) *Logins {
	return &Logins{
		task: task, inherited: os.Getenv("GIT_CONFIG_PARAMETERS"), latest: map[string]string{},
		variables: []string{"GIT_HTTP_LOW_SPEED_LIMIT=1", fmt.Sprintf("GIT_HTTP_LOW_SPEED_TIME=%.0f", math.Ceil(patience.Seconds()))},
	}
}

// Add keeps what Strip cuts from a remote.
func (l *Logins) Add(remote string) error {
	parts := loginInURL.FindStringSubmatch(remote)
	if parts == nil {
		if ansible.URLPasswords(remote) != nil {
			return errors.New("git takes a password only in an http or https URL, with any slash in it written %2F")
		}
		return nil
	}
	l.task.Secret(ansible.URLPasswords(remote)...)
	user, password, hasPassword := strings.Cut(parts[2], ":")
	if user, password = unescape(user), unescape(password); strings.ContainsAny(user+password, "\r\n") {
		return errors.New("its user or password holds a line break")
	}
	server := "credential." + parts[1] + parts[3]
	repository := server + cmp.Or(repositoryPath.FindStringSubmatch(remote[len(parts[0]):])[1:]...)
	if l.latest[repository] == parts[2] {
		return nil
	}
	l.latest[repository] = parts[2]
	l.count++
	l.variables = append(l.variables, fmt.Sprintf("KUBEGO_GIT_USERNAME_%d=%s", l.count, user), fmt.Sprintf("KUBEGO_GIT_PASSWORD_%d=%s", l.count, password))
	ours := ".helper=" + fmt.Sprintf(helper, l.count)
	// With a password, the empty helper keeps the user's own from answering for this repository, or storing it.
	// Without one they are asked first. Ours is the last resort for the whole server, as submodules need.
	own := repository + ".username=" + user
	if hasPassword {
		own = repository + ".helper="
	}
	l.repositories, l.servers = append(l.repositories, own, repository+ours), append(l.servers, server+ours)
	return nil
}

// Env gives the variables that git needs.
func (l *Logins) Env() []string {
	if l.count == 0 {
		return l.variables
	}
	settings := []string{l.inherited}
	for _, setting := range slices.Concat(l.repositories, l.servers) {
		settings = append(settings, "'"+strings.ReplaceAll(setting, "'", `'\''`)+"'")
	}
	return append(slices.Clip(l.variables), "GIT_CONFIG_PARAMETERS="+strings.TrimSpace(strings.Join(settings, " ")))
}

// Env gives the variables for one remote.
func Env(task *ansible.Task, remote string, patience time.Duration) ([]string, error) {
	logins := New(task, patience)
	if err := logins.Add(remote); err != nil {
		return nil, err
	}
	return logins.Env(), nil
}

// unescape leaves a % that starts no escape, as git does.
func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}
