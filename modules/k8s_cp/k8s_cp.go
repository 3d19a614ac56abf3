// Package k8scp copies files and folders to and from a container of a pod.
//
// Streams one archive, and writes only the files whose content or mode differs. A copy that fails
// leaves no partial file under a final name. The container needs `sh` and `tar`, and for a copy to it
// also `stat` and `sha256sum`; BusyBox has them all. Check mode runs read-only commands in the container.
// A copy from a pod reads every file to compare it. The diff lists paths and modes, never content.
//
// A link that the task names is followed, except that a file copied to a pod replaces a link to a file. Links inside
// a folder stay links. From a pod, devices and links that lead out of the copy are left out with a warning.
//
//kubego:added 0.1.0
package k8scp

import (
	"context"
	"errors"
	"fmt"

	"kubego/module_utils/ansible"
	"kubego/module_utils/kube"
	"kubego/module_utils/pod"
	"kubego/module_utils/retry"
)

// Module is k8s_cp.
var Module = ansible.Define(ansible.Spec{
	Name: "k8s_cp", Group: "k8s", Diff: true,
	Rules: ansible.Rules{
		MutuallyExclusive: [][]string{{"local_path", "content"}, {"pod", "label_selectors"}},
		RequiredOneOf:     [][]string{{"local_path", "content"}, {"pod", "label_selectors"}},
		RequiredIf:        []ansible.RequiredIf{{Option: "state", Value: "from_pod", Requires: []string{"local_path"}}},
	},
}, run)

type options struct {
	pod.Selection
	// The container, which may be a running init or ephemeral container. A pod with several needs
	// this, or the `kubectl.kubernetes.io/default-container` annotation.
	Container string `opt:"container"`
	// The direction of the copy.
	State string `opt:"state" default:"to_pod" choices:"to_pod,from_pod"`
	// The file or folder in the container. As with `cp -r`, a source goes inside a destination folder
	// that exists, unless that is an earlier copy of it. End a source folder with `/` to copy what it holds.
	RemotePath string `opt:"remote_path,required,path"`
	// The file or folder on the host that runs the task. Over a local connection a relative source is
	// searched like `files/`, and a relative destination starts at the playbook's folder. A vaulted file is copied as it
	// is; for its text give `content` a `file` lookup with `rstrip=false`.
	LocalPath string `opt:"local_path,path,file" destinationif:"state=from_pod"`
	// Text or bytes for the file at `remote_path`, in place of `local_path`. A new file gets mode 0600, and an
	// existing one keeps its mode and owner.
	Content *string `opt:"content,private,bytes"`
	// Whether to leave out modes and owners. Existing files then keep their own, and modes are not compared.
	// Otherwise owners are carried to a pod where its user may set them. A destination folder that exists always keeps its mode.
	NoPreserve bool `opt:"no_preserve" default:"false"`
	// Seconds to allow for the copy. After that the task fails, and leaves no partial file. No limit when unset or 0.
	//kubego:added 0.3.0
	Timeout float64 `opt:"timeout"`
	kube.Connection
}

type result struct {
	// A sentence that says what was copied where.
	Result string `json:"result"`
	// The pod that was chosen, if the task did not name one.
	//kubego:returned when the task names no pod
	//kubego:sample web-6d4cf56db6-x7k2p
	//kubego:added 0.4.0
	Pod string `json:"pod,omitempty"`
}

func run(ctx context.Context, task *ansible.Task, o *options) (*result, error) {
	if o.RemotePath == "" || o.LocalPath == "" && o.Content == nil {
		return nil, errors.New("remote_path and local_path cannot be empty")
	}
	limit, err := retry.Timeout("timeout", o.Timeout)
	if err != nil {
		return nil, err
	}
	target, err := o.Target()
	if err != nil {
		return nil, err
	}
	client, err := kube.Connect(task, o.Connection)
	if err != nil {
		return nil, err
	}
	if limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, limit, fmt.Errorf("the copy timed out after %s (timeout)", limit))
		defer cancel()
	}
	if target.IsYetToExist(ctx, client) {
		task.SetChanged()
		return &result{Result: "the pod does not exist yet, so nothing was compared"}, nil
	}
	if task.CheckMode && client.IsReadOnly() {
		task.SetChanged()
		return &result{Result: "kubego_read_only allows no command in the pod, so nothing was compared"}, nil
	}
	container, guessed, err := target.Container(ctx, client, o.Container)
	if err != nil {
		return nil, err
	} else if guessed {
		return nil, errors.New("Pod contains more than 1 container, option 'container' should be set")
	}
	files := pod.Copy{Task: task, Container: container, NoPreserve: o.NoPreserve}
	var summary string
	switch {
	case o.State == "from_pod":
		err = files.Download(ctx, o.RemotePath, o.LocalPath)
		summary = fmt.Sprintf("%s successfully copied locally into %s", o.RemotePath, o.LocalPath)
	case o.Content != nil:
		err = files.UploadContent(ctx, *o.Content, o.RemotePath)
		summary = fmt.Sprintf("Content successfully copied into %s on remote Pod", o.RemotePath)
	default:
		err = files.Upload(ctx, o.LocalPath, o.RemotePath)
		summary = fmt.Sprintf("%s successfully copied into remote Pod into %s", o.LocalPath, o.RemotePath)
	}
	if err != nil {
		return nil, err
	}
	out := &result{Result: summary}
	if !target.IsPod() {
		out.Pod = container.Pod.Name
	}
	return out, nil
}
