package reconcile

import (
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

// irreplaceable kinds take data, or other objects, with them.
var irreplaceable = []string{"Namespace", "CustomResourceDefinition", "PersistentVolumeClaim", "PersistentVolume"}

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
func (r *Reconciler) recreate(ctx context.Context, out Outcome, desired *kube.Object, fields []string, refusal error) (Outcome, error) {
	ref, live, named := out.Ref, out.Before, strings.Join(fields, ", ")
	switch {
	case slices.Contains(irreplaceable, ref.Kind):
		return out, fmt.Errorf("%w; %s cannot change, and recreate_on_immutable never deletes a %s, since data would go with it", refusal, named, ref.Kind)
	case r.options.Recreate == nil || r.options.OnlyExisting:
		return out, fmt.Errorf("%w; %s cannot change in place: set recreate_on_immutable, with state present, to delete the object and create it anew", refusal, named)
	}
	// A replace also fails for omitting what the server generated, such as a Job's selector, on every run.
	if r.options.Force && !r.options.Apply {
		if _, err := r.DryRun().patch(ctx, ref, desired.Object, live); immutableFields(err) == nil {
			return out, fmt.Errorf("%w; it was not recreated, because the definition only omits %s: use apply in place of force", refusal, named)
		}
	}
	// The server validates and admits an object before it notices that the name is taken.
	_, err := r.client.DryRun().Create(ctx, ref, unversioned(desired.Object), kube.WriteOptions{FieldValidation: metav1.FieldValidationStrict})
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return out, fmt.Errorf("%s was not recreated, because the server would refuse its replacement: %w", ref, err)
	}
	// A Job's default is to leave its pods behind.
	out, err = Delete(ctx, r.client, ref, live, metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)})
	if out.Method = "recreate"; err != nil {
		return out, err
	}
	out.Before, out.Changed = live, true
	if r.client.IsDryRun() {
		out.After = &kube.Object{Object: applicable(desired.Object)}
		return out, nil
	}
	// A signal must not leave the object deleted, if that can be helped.
	ctx = ansible.Outlast(ctx, 13*time.Second)
	if err := r.options.Recreate.Await(ctx, &wait.Target{Ref: ref, Object: live}); err != nil {
		return out, fmt.Errorf("%s is being deleted, and the next run will create it: %w", ref, err)
	}
	plain := *r
	plain.options.Recreate = nil
	created, err := plain.Present(ctx, ref, &kube.Object{Object: unversioned(desired.Object)})
	if out.After = created.After; err != nil {
		return out, fmt.Errorf("%s was deleted, but not created again: %w", ref, err)
	}
	return out, nil
}
