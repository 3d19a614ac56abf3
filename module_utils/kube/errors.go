package kube

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"syscall"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kubego/module_utils/retry"
)

// APIError is the server's refusal of a request. apimachinery's IsNotFound and its kin recognise it.
type APIError struct {
	status       metav1.Status
	maybeWritten bool
	// withheld says why no credential was sent, if that may be the cause.
	withheld string
}

// Status returns the server's answer.
func (e *APIError) Status() metav1.Status { return e.status }

// The server quotes a whole object, or patch, that it cannot use. That buries the cause, and for a
// Secret it would show values that the task never held.
var quotedObject = regexp.MustCompile(`Invalid value: "(?:\{|map\[)(?:[^"\\]|\\.)*": |Invalid value: (?:\{|map\[|[a-z0-9]+\.\w+\{).*[}\]]: `)

var unquoted = regexp.MustCompile(`cannot unmarshal (bool|number) into .* of type string`)

func (e *APIError) Error() string {
	message := strings.TrimPrefix(quotedObject.ReplaceAllString(e.status.Message, ""), ` "" is invalid: patch: `)
	if e.withheld != "" {
		message += ": " + e.withheld
	} else if e.status.Code == http.StatusUnauthorized {
		message += ": the API server does not accept these credentials; they may have expired"
	}
	if unquoted.MatchString(message) {
		message += "; quote a value such as 1, true or on where text is wanted"
	} else if strings.Contains(message, "illegal base64 data") {
		message += "; a Secret's data is base64, and plain text goes in stringData"
	}
	if e.maybeWritten {
		message += "; the write may have been made"
	}
	return fmt.Sprintf("%s (%d %s)", message, e.status.Code, http.StatusText(int(e.status.Code)))
}

// ResultFields implements ansible.Detailed.
func (e *APIError) ResultFields() map[string]any {
	return map[string]any{"reason": http.StatusText(int(e.status.Code))}
}

// StatusCode returns the HTTP status of a refusal, and 0 for any other error.
func StatusCode(err error) int {
	if refused, ok := errors.AsType[*APIError](err); ok {
		return int(refused.status.Code)
	}
	return 0
}

func (c *Client) refusal(response *http.Response, writes bool) error {
	defer response.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(response.Body, 8<<20))
	var status metav1.Status
	err := json.Unmarshal(body, &status)
	if err != nil || status.Kind != "Status" {
		status = metav1.Status{Message: fmt.Sprintf("%s answered %.200q", response.Request.URL.Path, strings.TrimSpace(string(body)))}
	}
	status.Code = int32(response.StatusCode) //nolint:gosec // three digits
	// These two say only that the answer did not come back, as a dropped connection does.
	unanswered := response.StatusCode == http.StatusBadGateway || response.StatusCode == http.StatusGatewayTimeout
	refused := &APIError{status: status, maybeWritten: writes && unanswered && !denial.MatchString(status.Message)}
	if response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden {
		refused.withheld = c.withheld
	}
	return refused
}

type timeoutError time.Duration

func (e timeoutError) Error() string {
	return fmt.Sprintf("timed out after %s (request_timeout)", time.Duration(e))
}

// connectionError is a request that got no whole answer.
type connectionError struct {
	server                  string
	cause                   error
	transient, maybeWritten bool
}

func (e *connectionError) Unwrap() error { return e.cause }

func (e *connectionError) Error() string {
	message := fmt.Sprintf("no answer from the API server at %s: %v", e.server, e.cause)
	if e.maybeWritten {
		message += "; the write may have been made"
	}
	return message
}

func (c *Client) connectionFailure(ctx context.Context, err error, writes bool) error {
	if failed, ok := errors.AsType[pluginError](err); ok {
		return failed
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	operation, _ := errors.AsType[*net.OpError](err)
	unsent := operation != nil && (operation.Op == "dial" || operation.Op == "proxyconnect")
	dropped := !unsent && retry.IsDropped(err)
	failure := &connectionError{
		server:       c.server.Redacted(),
		cause:        c.Explain(err),
		transient:    ctx.Err() == nil && (dropped || errors.Is(err, syscall.ECONNREFUSED)),
		maybeWritten: writes && (dropped || ctx.Err() != nil),
	}
	if ctx.Err() != nil {
		failure.cause = context.Cause(ctx)
	}
	return failure
}

// Explain adds what users need to an error from a library that was given Config: the way out of an
// untrusted certificate.
func (c *Client) Explain(err error) error {
	if err == nil {
		return nil
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok || strings.Contains(err.Error(), "x509: ") {
		if strings.Contains(err.Error(), "proxyconnect") {
			return fmt.Errorf("certificate verify failed: %w; set ca_cert to a file with the authorities of both the proxy and the cluster", err)
		}
		return fmt.Errorf("certificate verify failed: %w; set ca_cert or tls_server_name", err)
	}
	return err
}

// IsTransient reports whether an error is a fault that a retry may overcome: a dropped connection, or a server
// that is failing or restarting.
func IsTransient(err error) bool {
	if failure, ok := errors.AsType[*connectionError](err); ok {
		return failure.transient
	}
	// Do has already waited for a webhook that is down, for as long as it may.
	if IsDenial(err) || says(err, admissionWebhookDown) {
		return false
	}
	// The server answers 500 to a server-side apply with an unknown field, a wrong type or a repeated key.
	if refused, ok := errors.AsType[*APIError](err); ok && strings.HasPrefix(refused.status.Message, "failed to create typed patch object") {
		return false
	}
	return retry.IsFault(StatusCode(err))
}

// IsTimeout reports whether a request ran past the request timeout.
func IsTimeout(err error) bool {
	_, ok := errors.AsType[timeoutError](err)
	return ok
}

// MaybeWritten reports whether a real write may have landed although it failed.
func MaybeWritten(err error) bool {
	if failure, ok := errors.AsType[*connectionError](err); ok {
		return failure.maybeWritten
	}
	refused, ok := errors.AsType[*APIError](err)
	return ok && refused.maybeWritten
}
