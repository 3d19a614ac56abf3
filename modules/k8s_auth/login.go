package k8sauth

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"k8s.io/client-go/rest"

	"kubego/module_utils/ansible"
	"kubego/module_utils/kube"
	"kubego/module_utils/retry"
)

const (
	clientID  = "openshift-challenging-client"
	maxAnswer = 1 << 20
)

// login has an HTTP client of its own, because the OAuth server is another host than the API server.
type login struct {
	http *http.Client
	// The rest is what the API server says of the OAuth server.
	AuthorizationEndpoint string   `json:"authorization_endpoint"`
	TokenEndpoint         string   `json:"token_endpoint"`
	ChallengeMethods      []string `json:"code_challenge_methods_supported"`
}

func logIn(ctx context.Context, task *ansible.Task, client *kube.Client, username, password string) (string, error) {
	ctx, cancel := retry.Within(ctx, client.RequestTimeout)
	defer cancel()
	tls, err := rest.TLSConfigFor(client.Config)
	if err != nil {
		return "", fmt.Errorf("ca_cert: %w", err)
	}
	l := &login{http: &http.Client{
		Transport:     retry.Reads{Next: &http.Transport{TLSClientConfig: tls, Proxy: http.ProxyFromEnvironment}},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	if err := l.discover(ctx, strings.TrimRight(client.Config.Host, "/")); err != nil {
		return "", fmt.Errorf("Couldn't find OpenShift's OAuth API: %w", client.Explain(err))
	}
	if task.CheckMode {
		return "", nil
	} else if client.IsReadOnly() {
		return "", fmt.Errorf("a login stores a token: %w", ansible.ErrReadOnly)
	}
	verifier := rand.Text() + rand.Text()
	code, err := l.authorize(ctx, username, password, verifier)
	if err != nil {
		return "", fmt.Errorf("Authorization failed: %w", client.Explain(err))
	}
	task.Conceal(code)
	token, err := l.exchangeCode(ctx, code, verifier)
	if err != nil {
		return "", fmt.Errorf("Failed to obtain an authorization token: %w", client.Explain(err))
	}
	return token, nil
}

func (l *login) discover(ctx context.Context, host string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, host+"/.well-known/oauth-authorization-server", nil)
	if err != nil {
		return err
	}
	if _, err := l.send(request, http.StatusOK, l); err != nil {
		return err
	}
	for _, endpoint := range []string{l.AuthorizationEndpoint, l.TokenEndpoint} {
		if !strings.HasPrefix(endpoint, "https://") && !strings.HasPrefix(endpoint, request.URL.Scheme+"://") {
			return fmt.Errorf("the server names the endpoint %q, which is not an https URL", endpoint)
		}
	}
	return nil
}

func (l *login) authorize(ctx context.Context, username, password, verifier string) (code string, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, l.AuthorizationEndpoint, nil)
	if err != nil {
		return "", err
	}
	query := request.URL.Query()
	query.Set("client_id", clientID)
	query.Set("response_type", "code")
	if slices.Contains(l.ChallengeMethods, "S256") {
		query.Set("code_challenge_method", "S256")
		query.Set("code_challenge", digest(verifier))
	}
	request.URL.RawQuery = query.Encode()
	request.SetBasicAuth(username, password)
	request.Header.Set("X-CSRF-Token", "1")
	header, err := l.send(request, http.StatusFound, nil)
	if err != nil {
		return "", err
	}
	if location, err := url.Parse(header.Get("Location")); err == nil {
		query = location.Query()
		if query.Get("code") != "" {
			return query.Get("code"), nil
		} else if query.Has("error") {
			return "", fmt.Errorf("%.200s: %.400s", query.Get("error"), query.Get("error_description"))
		}
	}
	return "", errors.New("the server sent no code; its identity provider may need a browser")
}

func (l *login) exchangeCode(ctx context.Context, code, verifier string) (token string, err error) {
	form := url.Values{"grant_type": {"authorization_code"}, "code": {code}}
	if slices.Contains(l.ChallengeMethods, "S256") {
		form.Set("code_verifier", verifier)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, l.TokenEndpoint, strings.NewReader(form.Encode()))
	if err != nil {
		return "", err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.SetBasicAuth(clientID, "")
	var answer struct {
		AccessToken string `json:"access_token"`
	}
	_, err = l.send(request, http.StatusOK, &answer)
	if err == nil && answer.AccessToken == "" {
		err = errors.New("the server's answer holds no token")
	}
	return answer.AccessToken, err
}

// send quotes no answer's body, which may echo a credential.
func (l *login) send(request *http.Request, status int, answer any) (http.Header, error) {
	where := request.URL.Host + request.URL.Path
	request.Header.Set("Accept", "application/json")
	response, err := l.http.Do(request)
	if err != nil {
		return nil, fmt.Errorf("no answer from %s: %w", where, errors.Unwrap(err))
	}
	defer response.Body.Close()
	switch {
	case response.StatusCode == http.StatusUnauthorized && status == http.StatusFound:
		return nil, fmt.Errorf("%s does not accept the user name and password (%s)", where, response.Status)
	case response.StatusCode != status:
		return nil, fmt.Errorf("%s answered %s", where, response.Status)
	case answer == nil:
		return response.Header, nil
	}
	if err := json.NewDecoder(io.LimitReader(response.Body, maxAnswer)).Decode(answer); err != nil {
		return nil, fmt.Errorf("%s did not answer with the JSON of an OAuth server, within 1 MiB", where)
	}
	return response.Header, nil
}
