package gitlogin

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"kubego/module_utils/ansible"
)

// With no underscore, kustomize would take an alias at GitHub for the user of an SSH address.
const aliasPrefix = "kubego_login_"

var aliasInText = regexp.MustCompile(aliasPrefix + `\d+@`)

// aliasHelper answers for one alias. A lone name may be a token, or a user whose password git's own helpers know.
const aliasHelper = `!f() { test "$1" = get || return 0; u=$KUBEGO_GIT_USERNAME_%[1]d; ` +
	`{ test -n "$KUBEGO_GIT_ASK_%[1]d" && printf 'url=%%s\nusername=%%s\n' "$KUBEGO_GIT_ASK_%[1]d" "$u" | GIT_ASKPASS= GIT_TERMINAL_PROMPT=0 git credential fill 2>/dev/null; } || ` +
	`printf 'username=%%s\npassword=%%s\n' "$u" "$KUBEGO_GIT_PASSWORD_%[1]d"; }; f`

// askAtOnce is the setting that has git ask the helper before it tries the alias itself, which a server may
// answer with a final 403. Before git 2.46 only emptyAuth does that, but with a recent curl it loses the login.
var askAtOnce = sync.OnceValue(func() string {
	if known, _ := exec.Command("git", "help", "--config").Output(); bytes.Contains(known, []byte("http.proactiveAuth")) {
		return "proactiveAuth=basic"
	}
	return "emptyAuth=true"
})

// Aliases puts a made-up user in the place of each login, for URLs that are not stored. The login then goes
// just where the URL's own would: to relative submodules too, ahead of .netrc, and to no other URL.
type Aliases struct {
	task     *ansible.Task
	patience time.Duration
	// inherited is the user's own settings, which the variables of Env replace.
	inherited string
	logins    []login
}

// NewAliases starts with none. A server may be silent for as long as patience.
func NewAliases(task *ansible.Task, patience time.Duration) *Aliases {
	return &Aliases{task: task, patience: patience, inherited: os.Getenv(settingsVariable)}
}

// Hide gives a remote with an alias for its login.
func (a *Aliases) Hide(remote string) (string, error) {
	found, rest, err := cut(a.task, remote)
	if found == nil {
		return remote, err
	}
	if !slices.Contains(a.logins, *found) {
		a.logins = append(a.logins, *found)
	}
	return found.under(slices.Index(a.logins, *found)) + rest, nil
}

func (l login) under(alias int) string { return fmt.Sprint(l.scheme, aliasPrefix, alias, "@", l.host) }

// Login gives what an alias stands for.
func (a *Aliases) Login(alias string) (user, password string, found bool) {
	number, is := strings.CutPrefix(alias, aliasPrefix)
	i, err := strconv.Atoi(number)
	if !is || err != nil || i < 0 || i >= len(a.logins) {
		return "", "", false
	}
	return a.logins[i].user, a.logins[i].password, true
}

// Erase takes the aliases out of a message or a result.
func (a *Aliases) Erase(text string) string {
	if a.logins == nil {
		return text
	}
	return aliasInText.ReplaceAllString(text, "")
}

// Env gives the variables by which git learns the logins.
func (a *Aliases) Env() []string {
	env := deadline(a.patience)
	if a.logins == nil {
		return env
	}
	var settings []string
	for i, l := range a.logins {
		// The empty helper keeps the user's own from answering for the alias, or storing its password.
		key := "credential." + l.under(i) + ".helper="
		settings = append(settings, key, key+fmt.Sprintf(aliasHelper, i), "http."+l.under(i)+"."+askAtOnce())
		env = append(env, fmt.Sprintf("KUBEGO_GIT_USERNAME_%d=%s", i, l.user), fmt.Sprintf("KUBEGO_GIT_PASSWORD_%d=%s", i, l.password))
		if !l.hasPassword {
			env = append(env, fmt.Sprintf("KUBEGO_GIT_ASK_%d=%s%s", i, l.scheme, l.host))
		}
	}
	return append(env, configure(a.inherited, settings...))
}
