package k8s

import (
	"context"
	"slices"

	"kubego/module_utils/kube"
	"kubego/module_utils/parallel"
	"kubego/module_utils/reconcile"
)

// readAhead gives each step a read of its object and a forecast, so that a write need not wait for a read of its own.
// It reports no failure: the step meets that in its turn.
func (w *writer) readAhead(ctx context.Context, steps []*step) {
	if len(steps) < 2 {
		return
	}
	// A conversion webhook that is down may be brought up by one of the steps.
	ctx = kube.WithoutWebhookWait(ctx)
	var changing []reconcile.Read
	refs := w.refsToRead(ctx, steps)
	for i, read := range reconcile.ReadAll(ctx, w.client, refs) {
		s := steps[i]
		s.distinct = refs[i].Name != ""
		if s.read = read; w.options.State == stateAbsent {
			s.forecast = reconcile.ForecastAbsent(read, w.selects)
		} else if s.forecast = w.reconciler.ForecastPresent(read, s.object); s.forecast == reconcile.WillWrite {
			changing = append(changing, read)
		}
	}
	w.reconciler.FetchSchemas(ctx, changing)
}

// refsToRead has an empty ref for a step that reads no single object, or one that an earlier step may write.
func (w *writer) refsToRead(ctx context.Context, steps []*step) []kube.Ref {
	type kind struct{ apiVersion, name string }
	kindOf := func(s *step) kind { return kind{s.object.GetAPIVersion(), s.object.GetKind()} }
	absent := w.options.State == stateAbsent
	isRead := func(s *step) bool { return absent || w.options.PatchAll || w.selects(s.object) }
	var kinds []kind
	for _, s := range steps {
		if isRead(s) && !slices.Contains(kinds, kindOf(s)) {
			kinds = append(kinds, kindOf(s))
		}
	}
	resources := make([]kube.Resource, len(kinds))
	parallel.Each(len(kinds), parallel.Requests, func(i int) bool {
		resource, err := w.client.Find(ctx, kinds[i].apiVersion, kinds[i].name)
		if err == nil {
			resources[i] = resource
		}
		return err == nil || kube.IsUnknownKind(err)
	})
	refs, seen := make([]kube.Ref, len(steps)), map[string]bool{}
	for i, s := range steps {
		if !isRead(s) {
			continue
		}
		resource := resources[slices.Index(kinds, kindOf(s))]
		ref := w.refFor(resource, s.object)
		if absent {
			ref = resource.RefOf(s.object)
		}
		if resource.Kind != "" && (!ref.Namespaced || ref.Namespace != "") && !seen[ref.String()] {
			refs[i], seen[ref.String()] = ref, true
		}
	}
	return refs
}
