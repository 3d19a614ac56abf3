package configstamp

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"slices"
	"sync"

	"kubego/internal/nested"
	"kubego/module_utils/ansible"
	"kubego/module_utils/kube"
	"kubego/module_utils/parallel"
	"kubego/module_utils/reconcile"
	"kubego/module_utils/review"
)

// path is where a workload has its stamp.
var path = []string{"spec", "template", "metadata", "annotations", Annotation}

var resources = map[string]kube.Resource{
	"ConfigMap": kube.ConfigMaps,
	"Secret":    kube.Secrets,
}

// ParseIgnored reads ignore_fields, which must not keep restart_on_config from writing its stamp.
func ParseIgnored(items []any, restartOnConfig bool) (reconcile.Ignored, error) {
	ignored, err := reconcile.ParseIgnored(items)
	if restartOnConfig && ignored.Covers(path...) {
		return nil, fmt.Errorf("ignore_fields covers the pod template's annotation %s, which restart_on_config sets; name single fields instead", Annotation)
	}
	return ignored, err
}

// Stamp is what Compute found.
type Stamp struct {
	// Value is empty for a workload that uses no ConfigMap or Secret.
	Value string
	// Key is the creation of the namespace's key, if it had none. The caller records it, also beside an error.
	Key reconcile.Outcome
}

// On returns a definition with the stamp.
func (s Stamp) On(definition *kube.Object) *kube.Object {
	if s.Value == "" {
		return definition
	}
	return &kube.Object{Object: nested.With(definition.Object, s.Value, path...)}
}

// Of returns the stamp that a workload has, or "". The workload may be nil.
func Of(workload *kube.Object) string {
	if workload == nil {
		return ""
	}
	return nested.Get[string](workload.Object, path...)
}

// Compute reads the ConfigMaps and Secrets of a workload's pod template, so a task must have written its own by then.
func Compute(ctx context.Context, task *ansible.Task, client *kube.Client, ref kube.Ref, workload *kube.Object) (stamp Stamp, err error) {
	sources := sourcesOf(workload.Object)
	if len(sources) == 0 {
		return stamp, nil
	}
	var refs []kube.Ref
	for _, s := range sources {
		source := resources[s.kind].Ref(ref.Namespace, s.name)
		client.CheckReal(source)
		refs = append(refs, source)
	}
	keyed := slices.ContainsFunc(sources, func(s source) bool { return s.kind == "Secret" })
	if keyed {
		refs = append(refs, resources["Secret"].Ref(ref.Namespace, KeyName))
	}
	objects, errs := make([]*kube.Object, len(refs)), make([]error, len(refs))
	parallel.Each(len(refs), parallel.Requests, func(i int) bool {
		if objects[i], errs[i] = client.GetIfExists(ctx, refs[i]); errs[i] != nil {
			errs[i] = fmt.Errorf("%s: restart_on_config cannot read %s: %w", ref, refs[i], errs[i])
		}
		return errs[i] == nil
	})
	if err := cmp.Or(errs...); err != nil {
		return stamp, err
	}
	var key []byte
	if last := len(refs) - 1; keyed {
		if objects[last] == nil {
			if stamp.Key, err = createKey(ctx, task, client, refs[last]); err != nil {
				return stamp, fmt.Errorf("%s: restart_on_config cannot create %s, which keeps its stamp from giving Secrets away: %w", ref, refs[last], err)
			}
			objects[last] = stamp.Key.After
		}
		if key, err = keyIn(refs[last], objects[last]); err != nil {
			return stamp, err
		}
	}
	stamp.Value = digest(key, sources, objects)
	// What a preview has written may be made up, and what it misses a hook may bring. A reviewed plan holds those writes themselves.
	uncertain := slices.ContainsFunc(refs, func(ref kube.Ref) bool { written, _ := client.IsPredicted(ref); return written })
	for i, s := range sources {
		if objects[i] == nil && !s.optional {
			uncertain = true
			task.Warn("%s uses %s, which does not exist yet. If only a later run finds it, restart_on_config rolls the pods once more; create it first.", ref, refs[i])
		}
	}
	if uncertain {
		review.Of(task).Generated(stamp.Value)
	}
	return stamp, nil
}

// creatingKey keeps the workloads of a preview, which has no server to settle a race, from each making a key.
var creatingKey sync.Mutex

// createKey keeps the key of whoever came first.
func createKey(ctx context.Context, task *ansible.Task, client *kube.Client, ref kube.Ref) (reconcile.Outcome, error) {
	creatingKey.Lock()
	defer creatingKey.Unlock()
	return reconcile.Edit(ctx, client, ref, nil, func(live *kube.Object) (*kube.Object, error) {
		if live != nil {
			return live, nil
		}
		key := rand.Text()
		review.Of(task).Generated(key)
		return client.Create(ctx, ref, map[string]any{
			"apiVersion": "v1", "kind": "Secret", "metadata": map[string]any{"name": KeyName}, "type": keyType, "immutable": true,
			"data": map[string]any{keyEntry: base64.StdEncoding.EncodeToString([]byte(key))},
		}, kube.WriteOptions{})
	})
}

const minKeyBytes = 16

func keyIn(ref kube.Ref, secret *kube.Object) ([]byte, error) {
	key, _ := base64.StdEncoding.DecodeString(nested.Get[string](secret.Object, "data", keyEntry))
	if len(key) < minKeyBytes {
		return nil, fmt.Errorf("restart_on_config needs at least %d bytes in the entry %q of %s; delete that Secret, and the next run makes a new one", minKeyBytes, keyEntry, ref)
	}
	return key, nil
}

// IsKey reports a namespace's key, which is of no use once the namespace has no workloads.
func IsKey(ref kube.Ref) bool { return ref.Is("", "Secret") && ref.Name == KeyName }
