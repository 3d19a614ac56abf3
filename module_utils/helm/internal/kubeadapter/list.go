package kubeadapter

import (
	"context"
	"net/http"

	"helm.sh/helm/v3/pkg/release"
)

// ListRecords reads the revisions of every release in the target's namespace, or in all if that is empty:
// either those that are superseded, or all others.
func (t Target) ListRecords(ctx context.Context, superseded bool) ([]*release.Release, error) {
	var narrow func(http.RoundTripper) http.RoundTripper
	// Most records are superseded, and each holds a whole chart. The SDK would download them all.
	if !superseded {
		narrow = func(next http.RoundTripper) http.RoundTripper { return withoutSuperseded{next} }
	}
	store, err := t.openStore(ctx, narrow)
	if err != nil {
		return nil, err
	}
	return store.List(func(r *release.Release) bool {
		return r.Info != nil && superseded == (r.Info.Status == release.StatusSuperseded)
	})
}

// withoutSuperseded narrows the label selector of a request for records.
type withoutSuperseded struct{ next http.RoundTripper }

func (w withoutSuperseded) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	query := request.URL.Query()
	query.Set("labelSelector", query.Get("labelSelector")+",status!=superseded")
	request.URL.RawQuery = query.Encode()
	return w.next.RoundTrip(request)
}
