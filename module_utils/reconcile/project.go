package reconcile

import (
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"kubego/module_utils/kube"
)

// On OpenShift most users make a project by posting a ProjectRequest. That kind cannot be read back,
// and it ignores dryRun. A user is forbidden to read a project that is missing or is someone else's.

// requestProject is ok for a project that exists.
func (r *Reconciler) requestProject(ctx context.Context, ref kube.Ref, request *kube.Object) (Outcome, error) {
	out := Outcome{Ref: ref, Method: MethodCreate}
	if ref.Name == "" {
		return out, failed("create", ref, errors.New("a name is required"))
	}
	project, err := r.client.GetIfExists(ctx, kube.Projects.Ref("", ref.Name))
	if err != nil && !apierrors.IsForbidden(err) {
		return out, failed("retrieve requested", ref, err)
	}
	if project != nil || r.options.OnlyExisting {
		out.Before, out.After = project, project
		return out, nil
	}
	out, err = r.postProjectRequest(ctx, ref, request)
	if !apierrors.IsAlreadyExists(err) {
		return out, err
	}
	if project, _ = r.client.GetIfExists(ctx, kube.Projects.Ref("", ref.Name)); project == nil {
		r.client.Warn("%s: the project exists already, but this user may not read it.", ref)
		project = request
	}
	out.Before, out.After = project, project
	return out, nil
}

// requestInPlaceOfProject serves a user who was forbidden to read or create the Project itself.
func (r *Reconciler) requestInPlaceOfProject(ctx context.Context, ref kube.Ref, project *kube.Object, forbidden error) (Outcome, error) {
	request := &kube.Object{Object: map[string]any{"apiVersion": ref.APIVersion(), "kind": kube.ProjectRequests.Kind}}
	request.SetName(ref.Name)
	for field, annotation := range map[string]string{"displayName": "openshift.io/display-name", "description": "openshift.io/description"} {
		if text := project.GetAnnotations()[annotation]; text != "" {
			request.Object[field] = text
		}
	}
	out, err := r.postProjectRequest(ctx, kube.ProjectRequests.Ref("", ref.Name), request)
	out.Ref = ref
	if !apierrors.IsAlreadyExists(err) {
		return out, err
	}
	// Another fork has just made it, or it is someone else's.
	if out, err := r.WithFreshRead(Read{}).converge(ctx, ref, project, r.write); !apierrors.IsForbidden(err) {
		return out, err
	}
	return out, errors.Join(forbidden, errors.New("the project exists already; ask its administrator for access, or choose another name"))
}

func (r *Reconciler) postProjectRequest(ctx context.Context, ref kube.Ref, request *kube.Object) (Outcome, error) {
	out := Outcome{Ref: ref, Method: MethodCreate}
	project, err := r.create(ctx, ref, request.Object)
	out.After, out.Changed = project, err == nil || kube.MaybeWritten(err)
	return out, failed("create", ref, err)
}
