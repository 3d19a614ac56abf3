package render

import (
	"context"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/release"
	"k8s.io/apimachinery/pkg/util/sets"

	"kubego/module_utils/helm/internal/manifests"
	"kubego/module_utils/helm/internal/records"
	"kubego/module_utils/helm/internal/rendermatch"
	"kubego/module_utils/kube"
)

// ownObjects judges a rendering that differs from the stored one, of a chart that can see what it has deployed itself.
// Such a chart may render a Secret only while there is none, so that the next upgrade deletes it and the one after
// draws a new password. Rendering with the release's objects hidden shows which differences they cause.
type ownObjects struct {
	history records.History
	stored  rendering
	// storedByID is stored.byID().
	storedByID map[objectID]renderedObject
	// asDeployed renders as the stored revision was rendered. today holds the samples that did not fit it.
	asDeployed, today *sampler
	// newPassword says that a salted hash is of a password that has changed outside the release.
	newPassword bool
	// found has the release's objects that lookup has found.
	found map[objectID]*kube.Object
}

func (o *ownObjects) judge(ctx context.Context) Comparison {
	current := o.today.samples[0]
	missing := o.stored.missingFrom(current)
	withoutAll := o.hiding(o.stored, o.isOwn)
	views := []*sampler{withoutAll}
	if len(missing) > 0 {
		// A chart may need its other objects to render these, or to render at all.
		incomplete := objectsOf(missing)
		isMissing := func(live *kube.Object) bool { return incomplete.Has(o.idOf(live)) }
		views = append(views, o.hiding(slices.DeleteFunc(slices.Clone(o.stored), func(r renderedObject) bool { return !isMissing(r.Object) }), isMissing))
	}
	views = slices.DeleteFunc(views, func(view *sampler) bool { return !view.draw(ctx, 1) })
	if len(o.found) == 0 && len(withoutAll.env.capabilities.APIVersions) == len(o.today.env.capabilities.APIVersions) {
		return Comparison{Differs: true}
	}

	// withheld is what the chart leaves out only because the release's objects exist.
	var withheld []part
	for _, view := range views {
		missingAnyway := sets.New(o.stored.missingFrom(view.samples[0])...)
		withheld = append(withheld, slices.DeleteFunc(slices.Clone(missing), func(p part) bool {
			return missingAnyway.HasAny(p, part{objectID: p.objectID})
		})...)
	}
	// Today's rendering must fit too, or what a chart adds once its objects exist would never be deployed.
	fits := func(view *sampler) bool { return !o.newPassword && view.couldProduce(ctx, withheld, o.stored, current) }
	if fits(o.hiding(nil, o.isNewData())) || len(withheld) > 0 && slices.ContainsFunc(views, fits) {
		return Comparison{}
	}

	losses := o.lossesOfUpgrade(ctx)
	startedByOwn := sets.New(withheld...).HasAny(losses...) ||
		len(losses) > 0 && !o.newPassword && withoutAll.draw(ctx, maxSamples) && (withoutAll.couldProduce(ctx, nil, o.stored) ||
			rendermatch.DiffersOnlyBy(o.stored.byName(), o.today.each(rendering.byName), withoutAll.each(rendering.byName)))
	if !startedByOwn {
		return Comparison{Differs: true}
	}
	names := make([]string, len(losses))
	for i, loss := range losses {
		names[i] = loss.String()
	}
	slices.Sort(names)
	return Comparison{Differs: true, WouldLose: strings.Join(names, ", ")}
}

// hiding returns a sampler that sees neither the APIs that the objects add, nor the live objects that hides picks.
func (o *ownObjects) hiding(apisOf rendering, hides func(live *kube.Object) bool) *sampler {
	view := o.asDeployed.through(func(next http.RoundTripper) http.RoundTripper { return hidingTransport{next, hides} })
	view.env.capabilities = withoutAPIsOf(apisOf, view.env.capabilities)
	return view
}

func (o *ownObjects) idOf(live *kube.Object) objectID { return idOf(live, o.history[0].Namespace) }

// isOwn picks the release's objects, hooks and records, and what carries its label, as its pods and their claims do.
func (o *ownObjects) isOwn(live *kube.Object) bool {
	name, labels, id := o.history[0].Name, live.GetLabels(), o.idOf(live)
	labelled := labels["app.kubernetes.io/instance"] == name || labels["owner"] == "helm" && labels["name"] == name
	own := manifests.ReleaseOf(live) == o.history[0].Namespace+"/"+name || labelled && id.namespace == o.history[0].Namespace ||
		slices.ContainsFunc(o.history[0].Hooks, func(hook *release.Hook) bool { return hook.Kind == live.GetKind() && hook.Name == id.name }) ||
		o.storedByID[id].Object != nil
	if own {
		o.found[id] = live
	}
	return own
}

// isNewData picks the Secrets and ConfigMaps that the newest revision added. Charts keep a random password in those.
// While there was none to find, each use of it in a template drew another one. Data that has changed since is a real change.
func (o *ownObjects) isNewData() func(*kube.Object) bool {
	var before rendering
	if previous := o.history[1:]; previous.Installed() {
		before, _ = parseRendering(previous[0].Manifest, nil, previous[0].Namespace) // one that does not parse is never stored
	}
	existed := before.byID()
	return func(live *kube.Object) bool {
		created := dataOf(o.storedByID[o.idOf(live)].Object)
		return created != nil && existed[o.idOf(live)].Object == nil && maps.Equal(dataOf(live), created)
	}
}

// lossesOfUpgrade lists what the next revision would delete or draw anew, and the values of Secrets that it would replace.
// It finds none if that revision does not render, which the upgrade then reports.
func (o *ownObjects) lossesOfUpgrade(ctx context.Context) (losses []part) {
	upgrade := o.asDeployed.through(nil)
	upgrade.env.release.Revision, upgrade.env.release.IsInstall, upgrade.env.release.IsUpgrade = o.history.Next(), false, true
	again := upgrade.through(nil)
	if !upgrade.draw(ctx, 1) || !again.draw(ctx, 1) {
		return nil
	}
	first, second := upgrade.samples[0].byID(), again.samples[0].byID()
	for _, was := range o.stored {
		next := first[was.id]
		switch {
		case next.Object == nil:
			if was.hook == nil && !manifests.IsKept(was.Object) {
				losses = append(losses, part{objectID: was.id})
			}
		case next.hook != nil && (dataOf(next.Object) == nil || !next.runsOn(release.HookPreUpgrade, release.HookPostUpgrade)):
		case !reflect.DeepEqual(next.Object, second[was.id].Object):
			losses = append(losses, part{objectID: was.id})
		default:
			nextData, liveData := dataOf(next.Object), dataOf(o.found[was.id])
			for key, value := range dataOf(was.Object) {
				if nextValue, has := nextData[key]; !has || was.id.kind == "Secret" && nextValue != value && nextValue != liveData[key] {
					losses = append(losses, part{was.id, key})
				}
			}
		}
	}
	return losses
}
