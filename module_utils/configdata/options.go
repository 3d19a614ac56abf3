// Package configdata builds the data of a ConfigMap or Secret from values, files and an env file, as
// `kubectl create` does, and writes it beside the keys of other managers.
//
// No error of this package quotes a value.
package configdata

import (
	"errors"
	"fmt"
	"slices"

	"kubego/module_utils/ansible"
	"kubego/module_utils/reconcile"
)

// Options are what k8s_configmap and k8s_secret share.
type Options struct {
	// The object's name.
	Name string `opt:"name,required"`
	// The namespace. Without it, the context's; `state: absent` needs it.
	Namespace string `opt:"namespace"`
	// Whether the object should exist.
	State string `opt:"state" default:"present" choices:"present,absent"`
	// Keys and their plain values, not in base64. An integer or boolean becomes text.
	Data map[string]any `opt:"data,private,bytes"`
	// Files, each stored byte for byte under its own name, or under KEY if written `KEY=PATH`. A folder or a glob
	// stands for its files. Over a local connection they are searched like `files/`, and may be vaulted.
	FromFiles []string `opt:"from_files,path,vault,keyed"`
	// A file of `KEY=value` lines, in which quotes are part of the value. A bare `KEY` takes that variable of the task's environment.
	// Over a local connection it is searched like `files/`, and may be vaulted.
	FromEnvFile string `opt:"from_env_file,path,vault"`
	// Whether to remove every key that the task does not give. By default only those go that an earlier
	// task of this module wrote, and keys that others wrote stay.
	//kubego:added 0.5.0
	Exclusive bool `opt:"exclusive" default:"false"`
	// Labels to set. Others stay, and a null removes one.
	Labels map[string]any `opt:"labels"`
	// Annotations to set. Others stay, and a null removes one.
	Annotations map[string]any `opt:"annotations"`
	reconcile.Patience
}

// IsAbsent reports whether the task deletes the object.
func (o *Options) IsAbsent() bool { return o.State == "absent" }

func (o *Options) check(task *ansible.Task) error {
	sources := []string{"data", "from_files", "from_env_file", "generate"}
	switch null := slices.IndexFunc(sources, task.GivenAsNull); {
	case o.Name == "":
		return errors.New("name may not be empty")
	case o.IsAbsent() && o.Namespace == "":
		return errors.New("state: absent needs namespace, because a delete never guesses it")
	case o.IsAbsent():
	case o.Namespace == "" && (task.Given("namespace") || task.GivenAsNull("namespace")):
		return errors.New("namespace is empty; give one, or omit the option to use the context's")
	case null >= 0:
		return fmt.Errorf("%s is null, and the keys that it once gave would be removed; if that is meant, omit the option", sources[null])
	case task.Given("from_env_file") && o.FromEnvFile == "":
		return errors.New("from_env_file is empty; give a path, or omit the option")
	}
	return nil
}
