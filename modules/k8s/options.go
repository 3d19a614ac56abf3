package k8s

import (
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"kubego/module_utils/ansible"
	"kubego/module_utils/kube"
	"kubego/module_utils/manifest"
	"kubego/module_utils/reconcile"
	"kubego/module_utils/wait"
)

// state is what the task is to do with its objects.
type state string

const (
	statePresent state = "present"
	stateAbsent  state = "absent"
	statePatched state = "patched"
)

const maxConcurrency = 100

type options struct {
	// `present` creates or changes each object, `patched` changes only those that exist, and `absent` deletes.
	// An object with the annotation `kubego.core/protect: "true"` is never deleted, nor is the Namespace or CRD that holds it.
	// If an object is being deleted and only Kubernetes' own finalizers hold it, `present` waits up to `wait_timeout`
	// for its end and creates it, unless the definition is partial or removes a finalizer.
	State state `opt:"state" default:"present" choices:"present,absent,patched"`
	manifest.Source
	// A Jinja template of the objects, always rendered on the controller: a path, a dictionary, or a
	// list of those. A dictionary has `path` and any of `variable_start_string`, `block_start_string`,
	// `comment_start_string`, their `_end_` counterparts, `trim_blocks`, `lstrip_blocks` and `newline_sequence`.
	// A path may be a glob or a folder. A folder gives, in order of name and with its subfolders, each `.yml`, `.yaml` and `.json`
	// file, with or without `.j2` after that, and each `NAME.j2`. Hidden files are left out, and so are others, such as `nginx.conf.j2`.
	Template any `opt:"template,template"`
	// The API version, for a definition that has none. With `v1`, a kind that the core group lacks is
	// looked for in every group.
	APIVersion string `opt:"api_version" aliases:"api,version" default:"v1"`
	// The kind, or its plural, singular or short name, for a definition that has none.
	Kind string `opt:"kind"`
	// The name, for a definition that has none.
	Name string `opt:"name"`
	// A prefix from which the server makes a name, for a definition that has none. Each run creates another object.
	GenerateName string `opt:"generate_name"`
	// The namespace, for a definition that has none. Without either, a write goes to the context's
	// namespace, a delete by selector covers all namespaces, and any other delete does nothing.
	Namespace string `opt:"namespace"`
	// Label selectors that must all hold. With `state: absent` they select the objects to delete, and with `patch_all`
	// those to patch; otherwise definitions that do not match are left out.
	LabelSelectors []string `opt:"label_selectors"`

	// The kinds of patch to try, in order. By default a strategic merge, then a plain merge if the server
	// refuses that and no list of the object would lose an item or a field.
	MergeType []string `opt:"merge_type" choices:"merge,strategic-merge"`
	// Whether to replace an existing object rather than patch it.
	Force bool `opt:"force" default:"false"`
	// Whether to merge as `kubectl apply` does, which also removes the fields that the previous apply set and this one omits.
	Apply bool `opt:"apply" default:"false"`
	// Makes `apply` a server-side apply.
	ServerSideApply *reconcile.ServerSide `opt:"server_side_apply"`
	// Whether to delete and recreate an object when the server refuses a change to an immutable field.
	// The definition must be the whole object, and must pass a dry run first. Namespaces, CRDs, claims
	// and volumes are never recreated, nor is an owner of a claim, except a StatefulSet: its claims are kept,
	// which may need the right to list and delete its pods. `wait_timeout` bounds the wait for the old object's end.
	// The diff leaves out status and generated values.
	RecreateOnImmutable bool `opt:"recreate_on_immutable" default:"false"`
	// Writes through this subresource of an existing object: `status`, a CertificateSigningRequest's `approval`, or a
	// Pod's `resize` or `ephemeralcontainers`. The definition has the shape of the whole object.
	// It needs `patch` on the subresource; `approval` needs `update`, unless `merge_type` or `apply` is set, and `approve` on the signer.
	// `resize` needs Kubernetes 1.33. A patch replaces a custom resource's `conditions` whole; to set one, use `k8s_json_patch`.
	//kubego:added 0.4.0
	Subresource string `opt:"subresource" choices:"status,approval,resize,ephemeralcontainers"`
	// Whether to add a hash of its data to the name of each ConfigMap and Secret.
	AppendHash bool `opt:"append_hash" default:"false"`
	// Fields that are set when an object is created and then left to others, such as `spec.replicas` under an autoscaler. An item is a path
	// as in `hidden_fields`, or `{kind: Deployment, name: web, paths: [...]}`, of which `kind` and `name` are optional.
	// An index counts in the definition's list.
	//kubego:added 0.6.0
	IgnoreFields []any `opt:"ignore_fields"`
	// Whether the pods of each Deployment, StatefulSet and DaemonSet roll when the content of a ConfigMap or Secret that they use
	// changes, whoever changed it. The pod template gets a digest in the annotation `kubego.core/config`, so turning this on rolls them once.
	// The task's own ConfigMaps and Secrets are written first. It needs `get` on all that the pods use, and for Secrets creates the
	// Secret `kubego-config-key` in the namespace, which keeps the digest from giving them away.
	//kubego:added 0.6.0
	RestartOnConfig bool `opt:"restart_on_config" default:"false"`
	// How the server treats unknown fields. Without it they give a warning.
	Validate *validation `opt:"validate"`

	// With `state: absent` and only a `kind`, whether to delete every object of that kind in the namespace.
	DeleteAll bool `opt:"delete_all" aliases:"all" default:"false"`
	// With `state: patched` and no name, whether to patch every object of the kind in the namespace that
	// matches `label_selectors`. Without selectors, all match. `result.results` has an item for each, in order of name,
	// and no match is ok. It cannot go with `force` or `apply`.
	//kubego:added 0.4.0
	PatchAll bool `opt:"patch_all" default:"false"`
	// How to delete.
	DeleteOptions deleteOptions `opt:"delete_options"`
	// The name of a set for the task's objects. What an earlier run put in the set and this run no
	// longer lists is deleted. The record is a Secret of this name in the task's namespace.
	// With `state: absent` the whole set goes, and no definition is needed. An object that is in another set fails the task
	// before any write. It cannot go with `state: patched`, `label_selectors` or `delete_all`.
	PruneSet string `opt:"prune_set"`

	// Fields to cut from the result and the diff, written `a.b`, `a[0].b` or `a[key.with/dots]`.
	// A write to them counts as a change, unless `metadata.managedFields` is hidden too.
	HiddenFields []string `opt:"hidden_fields"`
	// Whether to go on after an object fails. Its result then has `error`, and the task does not fail.
	ContinueOnError bool `opt:"continue_on_error" default:"false"`
	// How many objects to write, and wait for, at once: 1 to 100. Above 1 the input's order gives way to
	// stages, which deletion takes backwards: Namespaces and CRDs; ServiceAccounts; ConfigMaps, Secrets, Roles, ClusterRoles,
	// LimitRanges, ResourceQuotas and the priority, runtime, storage and ingress classes; the rest; webhooks and APIServices.
	// Documents for one object keep their order. For any other order, use two tasks. After a failure no more are started.
	//kubego:added 0.3.0
	Concurrency int `opt:"concurrency" default:"1"`
	wait.Options
	kube.Connection
}

type validation struct {
	// Whether an unknown field fails the task rather than warns.
	FailOnError bool `opt:"fail_on_error"`
	// Whether to look for unknown fields at all.
	Strict bool `opt:"strict" default:"true"`
	// Accepted with a warning: the server validates by its own version.
	Version string `opt:"version"`
}

type deleteOptions struct {
	// Seconds that the object gets to stop. By default, its own grace period.
	GracePeriodSeconds *int64 `opt:"gracePeriodSeconds"`
	// What must hold of the object, or else the delete fails.
	Preconditions preconditions `opt:"preconditions"`
	// What becomes of the objects that it owns. By default they are deleted in the background, as by kubectl.
	PropagationPolicy *metav1.DeletionPropagation `opt:"propagationPolicy" choices:"Foreground,Background,Orphan"`
}

type preconditions struct {
	// The object's `metadata.resourceVersion`.
	ResourceVersion *string `opt:"resourceVersion"`
	// The object's `metadata.uid`.
	UID *types.UID `opt:"uid"`
}

var rules = ansible.Rules{MutuallyExclusive: [][]string{
	{"resource_definition", "src"}, {"template", "resource_definition"}, {"template", "src"}, {"merge_type", "apply"}, {"name", "generate_name"},
}}

// check refuses what cannot work, and warns of what would have no effect.
func (o *options) check(task *ansible.Task) error {
	if o.ServerSideApply != nil && !o.Apply && o.State != stateAbsent {
		task.Warn("server_side_apply has no effect without apply: true.")
	}
	if o.Force && o.Apply {
		task.Warn("force has no effect with apply: true.")
	}
	if o.Validate != nil && o.Validate.Version != "" {
		task.Warn("validate.version has no effect: the API server validates by its own version.")
	}
	if o.DeleteAll && !o.deletesAll(task) {
		task.Warn("delete_all has no effect unless state is absent and there is neither a name nor a definition.")
	}
	if o.Concurrency < 1 || o.Concurrency > maxConcurrency {
		return fmt.Errorf("concurrency must be from 1 to %d, not %d", maxConcurrency, o.Concurrency)
	}
	if o.hasTemplate() && task.Attachments("template") == nil {
		return errors.New("template is rendered by the collection's action plugin; call this module as kubego.core.k8s")
	}
	if o.PruneSet != "" && (o.State == statePatched || len(o.LabelSelectors) > 0 || o.DeleteAll) {
		return errors.New("prune_set needs the whole list of objects, so it cannot go with state: patched, label_selectors or delete_all")
	}
	if o.Subresource != "" && (o.State == stateAbsent || o.PruneSet != "" || o.RecreateOnImmutable || o.takesWholeObject()) {
		return errors.New("subresource changes a part of an existing object, so it cannot go with state: absent, prune_set, " +
			"recreate_on_immutable, force, or apply without server_side_apply")
	}
	if o.Subresource != "" && o.RestartOnConfig {
		return errors.New("restart_on_config writes the pod template, which no subresource has; leave out one of them")
	}
	return o.checkPatchAll()
}

// takesWholeObject reports a way of writing that removes what the definition omits, whichever task set it.
func (o *options) takesWholeObject() bool {
	return o.Force || o.Apply && o.ServerSideApply == nil
}

// onlyExisting reports that the task creates nothing.
func (o *options) onlyExisting() bool { return o.State == statePatched || o.Subresource != "" }

func (o *options) hasTemplate() bool {
	list, isList := o.Template.([]any)
	return o.Template != nil && o.Template != "" && (!isList || len(list) > 0)
}

// selectsObjects reports whether the options, with a kind, say which objects they mean.
func (o *options) selectsObjects() bool {
	return o.Name != "" || o.GenerateName != "" || len(o.LabelSelectors) > 0 || o.DeleteAll
}

func (o *options) deletesAll(task *ansible.Task) bool {
	return o.DeleteAll && o.State == stateAbsent && o.Name == "" && !task.Given("resource_definition") && !task.Given("src") && !task.Given("template")
}

// removesWholeSet reports a task that names a prune_set and nothing else. An input that is there but null
// or empty is more likely a template's mistake than a wish to delete everything.
func (o *options) removesWholeSet(task *ansible.Task) bool {
	mentioned := func(option string) bool { return isMentioned(task, option) }
	return o.PruneSet != "" && o.State == stateAbsent &&
		!slices.ContainsFunc([]string{"resource_definition", "src", "template", "kind", "name", "generate_name"}, mentioned)
}

// isMentioned also counts an option that is null.
func isMentioned(task *ansible.Task, option string) bool {
	return task.Given(option) || task.GivenAsNull(option)
}

func (v *validation) directive() string {
	switch {
	case v == nil:
		return ""
	case !v.Strict:
		return metav1.FieldValidationIgnore
	case v.FailOnError:
		return metav1.FieldValidationStrict
	}
	return metav1.FieldValidationWarn
}

func (d deleteOptions) request() metav1.DeleteOptions {
	request := metav1.DeleteOptions{GracePeriodSeconds: d.GracePeriodSeconds, PropagationPolicy: d.PropagationPolicy}
	if d.Preconditions != (preconditions{}) {
		request.Preconditions = &metav1.Preconditions{UID: d.Preconditions.UID, ResourceVersion: d.Preconditions.ResourceVersion}
	}
	return request
}
