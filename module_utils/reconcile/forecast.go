package reconcile

import (
	"context"
	"reflect"

	"kubego/module_utils/kube"
	"kubego/module_utils/parallel"
)

// Forecast is what a read suggests about a write, without a request. It only decides which requests go
// side by side: a wrong one costs time, and never changes an outcome.
type Forecast int

const (
	// Uncertain leaves it to the server, which may spell a value differently or fill in a default.
	Uncertain Forecast = iota
	// NoWrite is for an object that is as asked already.
	NoWrite
	// WillWrite is for one that will be created, changed or deleted.
	WillWrite
)

// ForecastPresent is the forecast for Present.
func (r *Reconciler) ForecastPresent(read Read, desired *kube.Object) Forecast {
	ref, live, o := read.ref, read.object, r.options
	switch {
	case read.missing() && o.OnlyExisting:
		return NoWrite
	case read.missing():
		return WillWrite
	case live == nil, live.GetDeletionTimestamp() != nil, o.Subresource != "", o.Apply && o.ServerSide != nil, o.Force && !o.Apply:
		return Uncertain
	}
	desired, err := normalized(ref, desired)
	if err != nil {
		return Uncertain
	}
	desired.Object = o.Ignored.Cut(ref, desired.Object)
	wanted := withEncodedStringData(desired.Object)
	if o.Apply {
		wanted = applicable(desired.Object)
		if previous, err := lastApplied(ref, live); err == nil && !reflect.DeepEqual(previous, wanted) {
			return WillWrite
		}
	}
	if isNoOp(ref.Resource, strategicMerge, r.asPatch(ref, wanted, live.Object, r.nulls), live.Object) {
		return NoWrite
	}
	return Uncertain
}

// ForecastAbsent is the forecast for Absent.
func ForecastAbsent(read Read, selected func(*kube.Object) bool) Forecast {
	switch {
	case read.missing(), read.object != nil && !selected(read.object):
		return NoWrite
	case read.object == nil, read.object.GetDeletionTimestamp() != nil:
		return Uncertain
	}
	return WillWrite
}

// FetchSchemas gets, side by side, the OpenAPI that Present needs to change these objects. A failure is left for
// Present to meet, and so is a custom resource, whose CRD may change first.
func (r *Reconciler) FetchSchemas(ctx context.Context, changing []Read) {
	if !r.options.Apply || r.options.ServerSide != nil {
		return
	}
	var resources []kube.Resource
	seen := map[string]bool{}
	for _, read := range changing {
		if version := read.ref.APIVersion(); read.object != nil && isBuiltIn(read.ref.Resource) && !seen[version] {
			seen[version], resources = true, append(resources, read.ref.Resource)
		}
	}
	parallel.Each(len(resources), parallel.Requests, func(i int) bool {
		_, err := r.client.Schema(ctx, resources[i])
		return err == nil
	})
}
