package kube

import (
	"context"
	"errors"
	"regexp"
)

// The API server tells these apart only in its message. Each pattern but the last starts with the server's
// own words, so a webhook's text cannot pass for it. `Post "` opens a failure to reach the webhook at all.
var (
	denial                = regexp.MustCompile(`^admission webhook "[^"]*" denied the request`)
	admissionWebhookDown  = regexp.MustCompile(`^Internal error occurred: failed calling webhook "[^"]*": failed to call webhook: Post "`)
	conversionWebhookDown = regexp.MustCompile(`conversion webhook for .* failed: Post "`)
)

func says(err error, pattern *regexp.Regexp) bool {
	refused, ok := errors.AsType[*APIError](err)
	return ok && pattern.MatchString(refused.status.Message)
}

// IsDenial reports whether an admission webhook refused a request. The webhook chooses the status code, so
// a denial may look like a fault, a conflict or throttling.
func IsDenial(err error) bool { return says(err, denial) }

// IsConversionFailure reports whether a custom resource could not be read because its CRD's conversion webhook is down.
func IsConversionFailure(err error) bool { return says(err, conversionWebhookDown) }

type noWebhookWaitKey struct{}

// WithoutWebhookWait is for requests that are only made ahead of their turn. They fail at once on a webhook
// that is down, since a write that comes before them may be what brings it up.
func WithoutWebhookWait(ctx context.Context) context.Context {
	return context.WithValue(ctx, noWebhookWaitKey{}, true)
}
