package gitlogin

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"kubego/module_utils/ansible"
	"kubego/module_utils/program"
)

// With no underscore, kustomize would take an alias at GitHub for the user of an SSH address.
const aliasPrefix = "kubego_login_"

var aliasInText = regexp.MustCompile(aliasPrefix + `\d+@`)

// helper is a git credential helper that answers with login number %[1]d, from the environment. A header would
// follow a redirect to another server. If KUBEGO_GIT_ASK_n is set, the user's own helpers are asked first:
// a name without a password may be a token, or a user whose password they know.
const helper = `!f() { test "$1" = get || return 0; u=$KUBEGO_GIT_USERNAME_%[1]d; ` +
	`{ test -n "$KUBEGO_GIT_ASK_%[1]d" && printf 'url=%%s\nusername=%%s\n' "$KUBEGO_GIT_ASK_%[1]d" "$u" | GIT_ASKPASS= GIT_TERMINAL_PROMPT=0 git credential fill 2>/dev/null; } || ` +
	`printf 'username=%%s\npassword=%%s\n' "$u" "$KUBEGO_GIT_PASSWORD_%[1]d"; }; f`

// proactiveAuth is the setting that has git ask the helper before it tries the alias itself, which a server may
// answer with a final 403. Before git 2.46 only emptyAuth does that, but with a recent curl it loses the login.
var proactiveAuth = sync.OnceValue(func() string {
	known, _, _ := program.Call{Path: "git", Args: []string{"help", "--config"}, MaxOutput: 1 << 20}.Run(context.Background())
	if bytes.Contains(known, []byte("http.proactiveAuth")) {
		return "proactiveAuth=basic"
	}
	return "emptyAuth=true"
})

// Logins takes the logins out of remotes' URLs, and gives them to git through one credential helper.
type Logins struct {
	task        *ansible.Task
	idleTimeout time.Duration
	// inherited is the user's own git settings, which Env must pass on.
	inherited string
	logins    []login
}

// New starts with no login. A server may be silent for as long as idleTimeout.
func New(task *ansible.Task, idleTimeout time.Duration) *Logins {
	return &Logins{task: task, idleTimeout: idleTimeout, inherited: os.Getenv(settingsVariable)}
}

// Remove returns a remote without its login, for a URL that is stored in a clone and must work later on its own.
// The login serves that repository, and is the last resort for others on its server, such as submodules.
func (l *Logins) Remove(remote string) (string, error) {
	found, rest, err := cut(l.task, remote)
	if found == nil {
		return remote, err
	}
	found.repository = cmp.Or(repositoryPath.FindStringSubmatch(rest)[1:]...)
	l.add(*found)
	return found.scheme + found.host + rest, nil
}

// Hide returns a remote with a made-up user, its alias, in place of its login, for a URL that is not stored. The login
// then goes just where the URL's own would: to relative submodules too, ahead of .netrc, and to no other URL.
func (l *Logins) Hide(remote string) (string, error) {
	found, rest, err := cut(l.task, remote)
	if found == nil {
		return remote, err
	}
	found.aliased = true
	number := l.add(*found)
	return found.aliasURL(number) + rest, nil
}

func (l *Logins) add(found login) (number int) {
	if !slices.Contains(l.logins, found) {
		l.logins = append(l.logins, found)
	}
	return slices.Index(l.logins, found)
}

// Login returns what an alias stands for.
func (l *Logins) Login(alias string) (user, password string, found bool) {
	number, isAlias := strings.CutPrefix(alias, aliasPrefix)
	i, err := strconv.Atoi(number)
	if !isAlias || err != nil || i < 0 || i >= len(l.logins) {
		return "", "", false
	}
	return l.logins[i].user, l.logins[i].password, true
}

// Erase takes the aliases out of a message or a result.
func (l *Logins) Erase(text string) string {
	if l.logins == nil {
		return text
	}
	return aliasInText.ReplaceAllString(text, "")
}

// Env returns the variables by which git learns the logins and the idle timeout.
func (l *Logins) Env() []string {
	env := idleVariables(l.idleTimeout)
	if l.logins == nil {
		return env
	}
	var settings []string
	for i, each := range l.logins {
		settings = append(settings, each.settings(i)...)
		env = append(env, fmt.Sprintf("KUBEGO_GIT_USERNAME_%d=%s", i, each.user), fmt.Sprintf("KUBEGO_GIT_PASSWORD_%d=%s", i, each.password))
		if each.aliased && !each.hasPassword {
			env = append(env, fmt.Sprintf("KUBEGO_GIT_ASK_%d=%s%s", i, each.scheme, each.host))
		}
	}
	return append(env, configure(l.inherited, settings...))
}

func (l login) aliasURL(number int) string {
	return fmt.Sprint(l.scheme, aliasPrefix, number, "@", l.host)
}

// settings says for which URLs git asks our helper. An empty helper before it keeps the user's own
// from answering first, or storing the password.
func (l login) settings(number int) []string {
	ours := ".helper=" + fmt.Sprintf(helper, number)
	if l.aliased {
		alias := l.aliasURL(number)
		return []string{"credential." + alias + ".helper=", "credential." + alias + ours, "http." + alias + "." + proactiveAuth()}
	}
	server := "credential." + l.scheme + l.host
	if l.hasPassword {
		return []string{server + l.repository + ".helper=", server + ours}
	}
	return []string{server + l.repository + ".username=" + l.user, server + ours}
}
