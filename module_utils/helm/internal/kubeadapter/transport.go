package kubeadapter

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"

	"kubego/module_utils/kube"
	"kubego/module_utils/retry"
)

// FieldManager is the name under which Helm writes.
const FieldManager = "helm"

const maxPutTries = 4

// transport sends the SDK's requests through kube.Client. That gives them its timeout, retries and
// readable errors, makes every write a dry run in check mode, and lets a signal stop them.
// It cannot carry a watch, and need not: the waits are our own.
type transport struct {
	Target
	context func() context.Context
	reads   readCache
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	call := kube.Request{
		Method: request.Method, Path: request.URL.EscapedPath(), Query: request.URL.Query(),
		ContentType: request.Header.Get("Content-Type"), Accept: request.Header.Get("Accept"),
	}
	if request.Body != nil {
		defer request.Body.Close()
		var err error
		if call.Body, err = io.ReadAll(request.Body); err != nil {
			return nil, err
		}
	}
	call.Query.Del("timeout")
	if call.Method != http.MethodGet && call.Method != http.MethodDelete {
		call.Query.Set("fieldManager", FieldManager)
	}
	body, err := t.reads.once(call, func() ([]byte, error) { return t.send(call) })()
	t.redactSecrets(call, body, err)
	code, contentType := http.StatusOK, "application/json"
	if err != nil {
		code, body = asStatus(err)
	} else if bytes.Contains(body[:min(len(body), 96)], []byte(`"apidiscovery.k8s.io/`)) {
		contentType = discovery.AcceptV2
	}
	return &http.Response{
		StatusCode: code, Header: http.Header{"Content-Type": {contentType}}, Body: io.NopCloser(bytes.NewReader(body)), Request: request,
	}, nil
}

// send repeats a PUT, which Helm makes unconditional: losing the last one would leave a release pending.
func (t *transport) send(call kube.Request) ([]byte, error) {
	for try := 1; ; try++ {
		body, err := t.Client.Do(t.context(), call)
		if call.Method != http.MethodGet && !t.Client.IsDryRun() && (err == nil || kube.MaybeWritten(err)) {
			t.Task.SetChanged()
		}
		if call.Method != http.MethodPut || !kube.IsTransient(err) || try == maxPutTries {
			return body, err
		}
		if interrupted := retry.Sleep(t.context(), retry.Backoff(try)); interrupted != nil {
			return body, err
		}
	}
}

// asStatus turns an error into the server's form of one. That includes a lost connection, so that client-go
// does not retry it again; its Status has no reason.
func asStatus(err error) (code int, body []byte) {
	status := metav1.Status{Code: http.StatusServiceUnavailable}
	if refused := apierrors.APIStatus(nil); errors.As(err, &refused) {
		status = refused.Status()
	}
	status.Kind, status.APIVersion, status.Status, status.Message = "Status", "v1", metav1.StatusFailure, err.Error()
	body, _ = json.Marshal(status)
	return int(status.Code), body
}
