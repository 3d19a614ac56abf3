package gitlogin

import (
	"time"

	"kubego/module_utils/ansible"
)

// Aliases is Logins.
//
// Deprecated: use Logins.
type Aliases = Logins

// NewAliases is New.
//
// Deprecated: use New.
func NewAliases(task *ansible.Task, idleTimeout time.Duration) *Logins { return New(task, idleTimeout) }

// Env returns the variables that hold what Strip cuts from one remote.
//
// Deprecated: use Logins.Remove and Logins.Env.
func Env(task *ansible.Task, remote string, idleTimeout time.Duration) ([]string, error) {
	logins := New(task, idleTimeout)
	_, err := logins.Remove(remote)
	return logins.Env(), err
}
