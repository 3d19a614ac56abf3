package kube

import (
	"fmt"
	"net/http"
	"sync"
	"time"
)

// pluginTransport gives requests the credential of a plugin, and repeats a refused request once with
// a fresh one. That is safe for a write too: a server that answers 401 or 403 has not acted.
type pluginTransport struct {
	credentials *credentialCache
	conceal     func(...string)
	// withoutCertificate serves a credential that is only a token.
	withoutCertificate *connector

	mu              sync.Mutex
	certificate     string
	withCertificate *connector
}

func (t *pluginTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	// The server's address may hold a user and password.
	if request.Header.Get("Authorization") != "" {
		return t.withoutCertificate.RoundTrip(request)
	}
	used, err := t.credentials.get(request.Context(), time.Time{})
	if err != nil {
		return nil, err
	}
	sent := time.Now()
	response, err := t.send(request, used.credential)
	if err != nil {
		return nil, err
	}
	var notBefore time.Time
	switch {
	case response.StatusCode == http.StatusUnauthorized:
		notBefore = sent
	case response.StatusCode == http.StatusForbidden && used.fetched.Before(t.credentials.created):
		// An earlier task's credential may lack a role or group that the user has gained since.
		notBefore = t.credentials.created
	default:
		return response, nil
	}
	_ = response.Body.Close()
	fresh, err := t.credentials.get(request.Context(), notBefore)
	if err != nil {
		return nil, pluginError(fmt.Sprintf("after a %s, %v", response.Status, err))
	}
	return t.send(request, fresh.credential)
}

func (t *pluginTransport) send(request *http.Request, with credential) (*http.Response, error) {
	t.conceal(with.Token, with.ClientKeyData)
	connector, err := t.connectorFor(with)
	if err != nil {
		return nil, err
	}
	request = request.Clone(request.Context())
	if request.GetBody != nil {
		if request.Body, err = request.GetBody(); err != nil {
			return nil, err
		}
	}
	if with.Token != "" {
		request.Header.Set("Authorization", "Bearer "+with.Token)
	}
	return connector.RoundTrip(request)
}

// connectorFor makes a connector for each new certificate, because a connection keeps the one that it was opened with.
func (t *pluginTransport) connectorFor(c credential) (*connector, error) {
	if c.ClientCertificateData == "" {
		return t.withoutCertificate, nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.certificate != c.ClientCertificateData {
		made, err := t.withoutCertificate.withCertificate(c.ClientCertificateData, c.ClientKeyData)
		if err != nil {
			return nil, t.credentials.plugin.failure("returned an unusable client certificate: %v", err)
		}
		t.certificate, t.withCertificate = c.ClientCertificateData, made
	}
	return t.withCertificate, nil
}
