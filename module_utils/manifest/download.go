package manifest

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"kubego/module_utils/retry"
	"kubego/module_utils/text"
)

// Download tunes the fetching of a URL.
type Download struct {
	// Timeout is zero for no limit.
	Timeout time.Duration
	// ValidateCerts is the option of that name.
	ValidateCerts *bool
}

func (r *reader) url(ctx context.Context, address string, download Download) error {
	ctx, cancel := retry.Within(ctx, download.Timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, http.NoBody)
	if err != nil {
		return errors.New("src is not a valid URL")
	}
	// A query often carries a token.
	name := (&url.URL{Scheme: request.URL.Scheme, Host: request.URL.Host, Path: request.URL.Path}).String()
	data, err := download.fetch(request)
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return r.text(name, data)
}

func (d Download) fetch(request *http.Request) ([]byte, error) {
	client := &http.Client{Transport: retry.Reads{Next: &http.Transport{
		Proxy:           http.ProxyFromEnvironment,
		TLSClientConfig: &tls.Config{InsecureSkipVerify: d.ValidateCerts != nil && !*d.ValidateCerts}, //nolint:gosec // the user's choice
	}}}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the server answered %s", response.Status)
	}
	data, err := text.ReadAll(response.Body, MaxBytes)
	if err != nil {
		return nil, err
	}
	return text.Decode(data)
}
