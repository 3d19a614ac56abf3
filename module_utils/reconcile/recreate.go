package reconcile

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kubego/module_utils/ansible"
	"kubego/module_utils/kube"
	"kubego/module_utils/wait"
)

// The API has no reason code for immutability, only these phrases. They are looked for at the end
// or the start of the server's words, never in the value that it quotes.
var immutability = regexp.MustCompile(`(?i)(is immutable( when .immutable. is set)?|may not change once set|cannot change roleRef|updates to \w+ are forbidden\.?|may not be changed in an update\.?)$` +
	`|^Forbidden: (updates to statefulset spec for fields other than|pod updates may not |spec is immutable|spec.persistentvolumesource is immutable)`)

// neverRecreated are the kinds whose deletion takes data, or other objects, with it.
var neverRecreated = []string{"Namespace", "CustomResourceDefinition", "PersistentVolumeClaim", "PersistentVolume"}

// IsImmutable reports whether the server refused to change a field in place.
func IsImmutable(err error) bool { return immutableFields(err) != nil }

func immutableFields(err error) []string {
	var fields []string
	for _, cause := range causesOf(err) {
		// A wrong uid in the definition says that this is not the object meant.
		if apierrors.IsInvalid(err) && immutability.MatchString(cause.Message) && !strings.HasPrefix(cause.Field, "metadata.") {
			fields = append(fields, cause.Field)
		}
	}
	return slices.Compact(fields)
}

// recreate answers a refusal to change immutable fields.
func (r *Reconciler) recreate(ctx context.Context, refused Outcome, desired *kube.Object, fields []string, refusal error) (Outcome, error) {
	ref, live := refused.Ref, refused.Before
	immutable := strings.Join(fields, ", ")
	replacing := &replacement{reason: immutable + " cannot change in place", definition: desired.Object}
	if err := r.mayRecreate(ctx, ref, desired, live, immutable, refusal); err != nil {
		return refused, err
	}
	removal, err := r.planRemoval(ctx, ref, live)
	if err != nil {
		return refused, fmt.Errorf("%w; it was not recreated, because %w", refusal, err)
	}
	if err := r.client.ClearAhead(ctx, func(ctx context.Context) error {
		_, _, err := r.write(ctx, ref, &kube.Object{Object: unversioned(desired.Object)}, nil)
		for _, pod := range removal.pods {
			_, refusal := Delete(ctx, r.client, kube.Pods.RefOf(pod), pod, metav1.DeleteOptions{})
			err = cmp.Or(err, refusal)
		}
		return err
	}); err != nil {
		return refused, err
	}
	out := Outcome{Ref: ref, Method: MethodRecreate, Before: live, After: live, replacement: replacing}
	if out.Changed, err = r.deleteOnce(ctx, ref, live, removal.propagation); err != nil {
		return out, err
	}
	out.After = nil
	// A signal must not leave the object deleted, if that can be helped.
	ctx = ansible.Outlast(ctx, 13*time.Second)
	if err := r.options.Waiter.Await(ctx, &wait.Target{Ref: ref, Object: live}); err != nil {
		return out, fmt.Errorf("%s is being deleted, and the next run will create it: %w", ref, err)
	}
	for _, pod := range removal.pods {
		if _, err := Delete(ctx, r.client, kube.Pods.RefOf(pod), pod, metav1.DeleteOptions{}); err != nil {
			return out, fmt.Errorf("%s was deleted, and the next run will create it: %w", ref, err)
		}
	}
	plain := *r
	plain.options.Recreate, plain.read = false, Read{}
	created, err := plain.Present(ctx, ref, &kube.Object{Object: unversioned(desired.Object)})
	if !out.Changed {
		return created, err // another task deleted it
	}
	out.After = created.After
	if err != nil {
		return out, fmt.Errorf("%s was deleted, but not created again: %w", ref, err)
	}
	return out, nil
}

// mayRecreate returns the task's failure, unless deleting the object is allowed and would help.
func (r *Reconciler) mayRecreate(ctx context.Context, ref kube.Ref, desired, live *kube.Object, fields string, refusal error) error {
	allowed := r.options.Recreate && !r.options.OnlyExisting
	switch advice := subresourceAdvice(ref, desired, live); {
	case slices.Contains(neverRecreated, ref.Kind):
		return fmt.Errorf("%w; %s cannot change, and recreate_on_immutable never deletes a %s, since data would go with it", refusal, fields, ref.Kind)
	case allowed && IsProtected(live):
		return fmt.Errorf("%w; it was not recreated, because %w", refusal, &ProtectedError{ref, ref})
	case !allowed && advice != "":
		return fmt.Errorf("%w; %s", refusal, advice)
	case !allowed:
		return fmt.Errorf("%w; %s cannot change in place: set recreate_on_immutable, with state present, to delete the object and create it anew", refusal, fields)
	}
	// A replace also fails for omitting what the server generated, such as a Job's selector, on every run.
	if r.options.Force && !r.options.Apply {
		patcher := r.DryRun()
		patcher.options.Force = false
		_, err := patcher.converge(ctx, ref, desired, patcher.write)
		if immutableFields(err) == nil && !isGone(ctx, r.client, ref, live) {
			return fmt.Errorf("%w; it was not recreated, because the definition only omits %s: use apply in place of force", refusal, fields)
		}
	}
	// The server validates and admits an object before it notices that the name is taken.
	_, err := r.client.DryRun().Create(ctx, ref, creatable(ref, desired.Object), kube.WriteOptions{FieldValidation: metav1.FieldValidationStrict})
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return fmt.Errorf("%s was not recreated, because the server would refuse its replacement: %w", ref, err)
	}
	return nil
}

// subresourceAdvice names the way to a change of a Pod that needs no new Pod, or is "".
func subresourceAdvice(ref kube.Ref, desired, live *kube.Object) string {
	if !ref.Is("", "Pod") {
		return ""
	}
	advice := ""
	eachPair(desired.Object, live.Object, func(p pair) {
		differs := func(field string) bool {
			return (comparison{}).missing(nil, "", p.desired[field], p.live[field]) != nil
		}
		if p.at.last() == "spec" && differs("ephemeralContainers") {
			advice = "a Pod's ephemeralContainers change only in a task with subresource: ephemeralcontainers"
		} else if advice == "" && p.live != nil && (p.at.last() == "containers" || p.at.last() == "spec") && differs("resources") {
			advice = "a running Pod's resources change in a task with subresource: resize, from Kubernetes 1.33 on"
		}
	})
	return advice
}

// deleteOnce reports whether it was this call that deleted live. The server accepts any number of
// deletes of an object that lingers, so each is pinned to a version that is not being deleted yet.
func (r *Reconciler) deleteOnce(ctx context.Context, ref kube.Ref, live *kube.Object, propagation metav1.DeletionPropagation) (deleted bool, err error) {
	for attempt := 0; ; attempt++ {
		now, err := r.client.GetIfExists(ctx, ref)
		if now == nil || now.GetUID() != live.GetUID() || now.GetDeletionTimestamp() != nil {
			return deleted, failed("retrieve requested", ref, err)
		}
		options := metav1.DeleteOptions{PropagationPolicy: &propagation}
		if attempt < maxRetries && now.GetResourceVersion() != "" {
			options.Preconditions = &metav1.Preconditions{UID: new(now.GetUID()), ResourceVersion: new(now.GetResourceVersion())}
		}
		out, err := Delete(ctx, r.client, ref, now, options)
		deleted = deleted || out.Changed
		if options.Preconditions == nil || !apierrors.IsConflict(err) {
			return deleted, err
		}
	}
}
