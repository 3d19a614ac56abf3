package kubeadapter

import (
	"encoding/json"
	"net/http"
	"regexp"

	"kubego/internal/nested"
	"kubego/module_utils/kube"
)

var secretPath = regexp.MustCompile(`^/api/v1/namespaces/[^/]+/secrets(/[^/]+)?$`)

// redactSecrets masks what a refusal or a warning could quote of a Secret beyond its manifest: the data that is
// stored now, and a release's record, which holds all of its values.
func (t *transport) redactSecrets(call kube.Request, answer []byte, err error) {
	match := secretPath.FindStringSubmatch(call.Path)
	if match == nil {
		return
	}
	named := match[1] != ""
	if call.Method == http.MethodGet {
		if named {
			t.addSecret(answer)
		}
		return
	}
	if code := kube.StatusCode(err); code == 0 || code == http.StatusNotFound || code == http.StatusUnauthorized {
		return
	}
	t.addSecret(call.Body)
	// The SDK deletes a Secret, and overwrites a record, without reading it.
	if call.Method == http.MethodDelete || call.Method == http.MethodPut {
		stored, _ := t.Client.Do(t.context(), kube.Request{Path: call.Path}) // the write's error is the one to report
		t.addSecret(stored)
	}
}

func (t *transport) addSecret(body []byte) {
	var secret map[string]any
	if json.Unmarshal(body, &secret) == nil {
		t.Redactor.AddSecret(nested.With(secret, "Secret", "kind"))
	}
}
