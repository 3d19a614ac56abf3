package helm

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	helmkube "helm.sh/helm/v3/pkg/kube"
	"helm.sh/helm/v3/pkg/release"

	"kubego/module_utils/helm/internal/kubeadapter"
	"kubego/module_utils/helm/internal/manifests"
	"kubego/module_utils/kube"
	"kubego/module_utils/parallel"
)

// origin is what a rollback starts from. Helm takes the newest revision's manifest for that. But one that failed
// may have been applied in part or not at all, which would leave objects and fields of the revisions before it.
type origin struct {
	// manifests are those that may be live, newest first, without the objects that the release no longer owns.
	manifests []string
	// revision stands for them all in the diff and the dry run.
	revision *release.Release
}

// readOrigin fails if the target has an object that is now someone else's, which Helm would take over.
func (e executor) readOrigin(ctx context.Context, target *release.Release) (from origin, err error) {
	applied := e.history.Applied()
	objects := map[string][]*kube.Object{}
	for _, revision := range append([]*release.Release{target}, applied...) {
		if objects[revision.Manifest], err = manifests.Parse(revision.Manifest); err != nil {
			return from, fmt.Errorf("the manifest of revision %d: %w", revision.Version, err)
		}
		e.Redactor.AddObjects(objects[revision.Manifest]...)
	}
	var current []*kube.Object
	for _, revision := range applied {
		current = append(current, objects[revision.Manifest]...)
	}
	disowned, err := e.checkOwners(ctx, current, objects[target.Manifest])
	if err != nil {
		return from, err
	}

	from.revision = new(*applied[0])
	combined := ""
	for _, revision := range applied {
		var manifest []byte
		for _, object := range objects[revision.Manifest] {
			if !disowned[objectKey(e.refOf(ctx, object))] {
				data, _ := json.Marshal(object.Object) // it was decoded from JSON
				manifest = fmt.Appendf(manifest, "---\n%s\n", data)
			}
		}
		if slices.Contains(from.manifests, string(manifest)) {
			continue
		}
		from.manifests = append(from.manifests, string(manifest))
		// Of two versions of an object the later counts. A failed rollback to the same target would hide every difference.
		if revision.Manifest != target.Manifest {
			combined = string(manifest) + combined
		}
	}
	from.revision.Manifest = cmp.Or(combined, from.manifests[0])
	if !e.history.Installed() {
		from.revision = nil
	}
	return from, nil
}

// checkOwners returns, by objectKey, the current objects that the rollback would delete although they are not the release's.
func (e executor) checkOwners(ctx context.Context, current, wanted []*kube.Object) (disowned map[string]bool, err error) {
	var refs []kube.Ref
	isCurrent, isWanted := map[string]bool{}, map[string]bool{}
	for i, object := range slices.Concat(current, wanted) {
		ref, err := e.RefOf(ctx, object)
		if kube.IsUnknownKind(err) || err == nil && ref.Name == "" {
			continue // the SDK reports these
		} else if err != nil {
			return nil, fmt.Errorf("cannot read %s: %w", ref, err)
		}
		key := objectKey(ref)
		if !isCurrent[key] && !isWanted[key] {
			refs = append(refs, ref)
		}
		if i < len(current) {
			isCurrent[key] = true
		} else {
			isWanted[key] = true
		}
	}
	live, errs := make([]*kube.Object, len(refs)), make([]error, len(refs))
	parallel.Each(len(refs), parallel.Requests, func(i int) bool {
		live[i], errs[i] = e.Client.GetIfExists(ctx, refs[i])
		return true
	})
	disowned = map[string]bool{}
	for i, ref := range refs {
		if errs[i] != nil {
			return nil, fmt.Errorf("cannot read %s: %w", ref, errs[i])
		}
		if live[i] == nil || e.earlier.Deletes(ref) {
			continue
		}
		switch key, owner := objectKey(ref), manifests.ReleaseOf(live[i]); {
		case owner == e.Namespace+"/"+e.Name:
		case !isWanted[key]:
			disowned[key] = true
			e.Task.Warn("%s no longer belongs to release %s/%s, so the rollback does not delete it.", ref, e.Namespace, e.Name)
		case owner != "":
			return nil, fmt.Errorf("the rollback would overwrite %s, which now belongs to release %s; remove it from that release first", ref, owner)
		case !isCurrent[key] || !e.history.Installed():
			return nil, fmt.Errorf("the rollback would overwrite %s, which belongs to no release; delete it, or annotate it with "+
				"meta.helm.sh/release-name=%s and meta.helm.sh/release-namespace=%s", ref, e.Name, e.Namespace)
		}
	}
	return disowned, nil
}

// rollbackClient updates the objects from each manifest of an origin in turn.
type rollbackClient struct {
	*kubeadapter.Operation
	from origin
}

func (c rollbackClient) Update(_, target helmkube.ResourceList, force bool) (result *helmkube.Result, err error) {
	result = &helmkube.Result{}
	// An update overwrites its targets with the server's answers.
	desired := copyResources(target)
	for i, manifest := range c.from.manifests {
		original, err := c.Build(strings.NewReader(manifest), false)
		if err != nil {
			return result, err
		}
		if i > 0 {
			for j, info := range copyResources(desired) {
				*target[j] = *info
			}
		}
		if result, err = c.Operation.Update(original, target, force); err != nil {
			return result, err
		}
	}
	return result, nil
}

func copyResources(resources helmkube.ResourceList) (copies helmkube.ResourceList) {
	for _, info := range resources {
		copied := *info
		copied.Object = info.Object.DeepCopyObject()
		copies = append(copies, &copied)
	}
	return copies
}
