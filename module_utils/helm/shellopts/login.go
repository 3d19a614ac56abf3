package shellopts

import (
	"cmp"
	"context"

	"kubego/module_utils/ansible"
)

// Login is a user name and its password.
type Login struct{ Username, Password string }

// Readings returns what the login may mean, the likelier first: as it stands, and as a shell reads it.
// A password may begin and end with a quote, so only the server can tell which is right.
func (l Login) Readings(task *ansible.Task) []Login {
	var shell Login
	shell.Username, _ = oneWord(l.Username)
	shell.Password, _ = oneWord(l.Password)
	task.Secret(l.Password, shell.Password)
	switch {
	case shell == l:
		return []Login{l}
	case isQuoted(l.Username) || isQuoted(l.Password):
		return []Login{shell, l}
	}
	return []Login{l, shell}
}

// TryEach calls use with each login until one works. If none does, it returns the first error.
func TryEach(ctx context.Context, logins []Login, use func(Login) error) error {
	var first error
	for _, login := range logins {
		err := use(login)
		if err == nil {
			return nil
		}
		first = cmp.Or(first, err)
		if ctx.Err() != nil {
			break
		}
	}
	return first
}
