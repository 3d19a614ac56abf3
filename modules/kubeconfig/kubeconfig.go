// Package kubeconfig adds, changes and removes the entries of a kubeconfig file.
//
// Entries are matched by name. All else in the file stays, comments and order too. The file is replaced
// atomically and gets mode 0600, and tasks that edit it at the same time lose nothing. Credentials are
// masked in the diff and in the result.
//
//kubego:added 0.1.0
package kubeconfig

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"

	"kubego/module_utils/ansible"
	"kubego/module_utils/atomicfile"
	"kubego/module_utils/kube"
)

// Module is kubeconfig.
var Module = ansible.Define(ansible.Spec{Name: "kubeconfig", Sensitive: true, Diff: true}, run)

const mode = 0o600

type options struct {
	// The file to start from, on the host that the task runs on. A missing one counts as empty.
	Path string `opt:"path,required"`
	// The file to write, when that is not `path`. It is replaced, and relative paths in it are not adjusted.
	Dest string `opt:"dest"`
	// The clusters.
	Clusters []clusterEntry `opt:"clusters" default:"[]"`
	// The users.
	Users []userEntry `opt:"users" default:"[]"`
	// The contexts.
	Contexts []contextEntry `opt:"contexts" default:"[]"`
	// The context to make the current one.
	CurrentContext string `opt:"current_context"`
	// Settings to merge into `preferences`.
	Preferences map[string]any `opt:"preferences" default:"{}"`
}

type header struct {
	// The entry's name.
	Name string `opt:"name,required"`
	// What to do if the file has an entry of that name. `merge` sets the given keys and drops those given as null,
	// `replace` drops all others, `keep` leaves it alone and `remove` deletes it.
	Behavior string `opt:"behavior" default:"merge" choices:"merge,replace,keep,remove"`
}

type clusterEntry struct {
	header
	// Its settings, such as `server` and `certificate-authority-data`.
	Cluster map[string]any `opt:"cluster,private"`
}

type userEntry struct {
	header
	// Its credentials, such as `token`, `client-key-data` or `exec`.
	User map[string]any `opt:"user,private"`
}

type contextEntry struct {
	header
	// Its `cluster`, `user` and `namespace`.
	Context map[string]any `opt:"context"`
}

type result struct {
	// The file that was written, or would be.
	//kubego:sample /home/deploy/.kube/config
	Dest string `json:"dest"`
	// Its content, with credentials masked. To connect with it, pass `dest`.
	Kubeconfig any `json:"kubeconfig"`
}

func run(_ context.Context, task *ansible.Task, o *options) (*result, error) {
	if o.Path == "" {
		return nil, errors.New("path may not be empty")
	}
	path, dest := ansible.ExpandPath(o.Path), ansible.ExpandPath(cmp.Or(o.Dest, o.Path))
	// Planning first keeps bad input from leaving a folder behind, and a converged run from needing the lock.
	p, err := o.plan(task, path, dest)
	if err == nil && p.changes() && !task.CheckMode {
		p, err = o.write(task, path, dest)
	}
	if err != nil {
		return nil, err
	}
	if p.changes() {
		task.SetChanged()
		task.AddDiff(p.diff())
	}
	shown, _ := kube.RedactKubeconfig(p.wanted)
	return &result{Dest: dest, Kubeconfig: shown}, nil
}

// plan is the destination as it is, and as it should be.
type plan struct {
	old    *file
	wanted map[string]any
	text   []byte
	// nothingToRemove says that the task only removes entries, from a file that does not exist.
	nothingToRemove bool
}

func (p *plan) changes() bool {
	return !p.nothingToRemove && (p.old.mode != mode || !reflect.DeepEqual(p.old.content, p.wanted))
}

func (o *options) plan(task *ansible.Task, path, dest string) (*plan, error) {
	source, err := read(path)
	if err != nil {
		return nil, err
	}
	p := &plan{old: source}
	if dest != path {
		if p.old, err = read(dest); err != nil {
			return nil, err
		}
		if !source.exists {
			task.Warn("%s does not exist, so %s holds only what the task lists.", path, dest)
		}
	}
	if p.wanted, err = o.edit(task, source.content); err != nil {
		return nil, err
	}
	// With only apiVersion and kind, the file would have no entry or setting.
	p.nothingToRemove = !source.exists && !p.old.exists && len(p.wanted) == 2 && len(o.Clusters)+len(o.Users)+len(o.Contexts) > 0
	if p.text, err = source.render(p.wanted); err != nil {
		return nil, fmt.Errorf("cannot edit %s: %w", path, err)
	}
	if err := kube.CheckKubeconfig("the edited "+path, p.text); err != nil {
		return nil, err
	}
	return p, nil
}

func (o *options) write(task *ansible.Task, path, dest string) (*plan, error) {
	if err := os.MkdirAll(filepath.Dir(dest), 0o700); err != nil {
		return nil, err
	}
	unlock, err := atomicfile.Lock(dest)
	if err != nil {
		return nil, err
	}
	defer unlock()
	p, err := o.plan(task, path, dest)
	if err != nil || !p.changes() {
		return p, err
	}
	return p, atomicfile.Write(dest, p.text, mode)
}
