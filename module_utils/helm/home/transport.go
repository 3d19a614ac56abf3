package home

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"sync/atomic"
	"time"

	"kubego/module_utils/retry"
	"kubego/module_utils/text"
)

const (
	maxDownloadBytes = 256 << 20
	downloadTimeout  = 2 * time.Minute
)

// patience is how long a server may be silent.
func (h *Home) patience() (time.Duration, error) {
	if h.DownloadTimeout == nil {
		return downloadTimeout, nil
	}
	return retry.Timeout("download_timeout", *h.DownloadTimeout)
}

// forDownload ends a download whose server is never quite silent.
func (h *Home) forDownload(ctx context.Context) (context.Context, context.CancelFunc) {
	patience, _ := h.patience() // transport refuses a bad one
	limit := max(downloadTimeout, patience)
	return context.WithTimeoutCause(ctx, limit, fmt.Errorf("the download ran past the limit of %s, which a longer download_timeout raises", limit))
}

// transport outlasts passing faults, and reads at most limit bytes over all of its requests.
func (h *Home) transport(access Access, limit int64) (http.RoundTripper, error) {
	patience, err := h.patience()
	if err != nil {
		return nil, err
	}
	config, err := access.tls()
	if err != nil {
		return nil, err
	}
	// Some servers label a .tgz as gzip-encoded, and unpacking it on the way would spoil it.
	direct := &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: config, DisableCompression: true, IdleConnTimeout: time.Second}
	return retry.Reads{Next: &wholeAnswers{next: direct, patience: patience, limit: limit}}, nil
}

func (a Access) tls() (*tls.Config, error) {
	config := &tls.Config{InsecureSkipVerify: a.Insecure}
	if a.CAFile != "" {
		authorities, err := os.ReadFile(a.CAFile)
		if err != nil {
			return nil, fmt.Errorf("cannot read the CA file: %w", err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(authorities) {
			return nil, fmt.Errorf("%s holds no PEM certificate", a.CAFile)
		}
	}
	if a.CertFile != "" || a.KeyFile != "" {
		pair, err := tls.LoadX509KeyPair(a.CertFile, a.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("cannot load the client certificate %q with the key %q: %w", a.CertFile, a.KeyFile, err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// wholeAnswers reads each answer to its end, so that one which breaks off can be asked for again,
// and so that the limits hold for a library that reads as much as a registry announces.
type wholeAnswers struct {
	next     http.RoundTripper
	patience time.Duration
	limit    int64
	held     atomic.Int64
}

func (t *wholeAnswers) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(request.Context())
	defer cancel(nil)
	heard := func() {}
	if t.patience > 0 {
		silence := time.AfterFunc(t.patience, func() { cancel(fmt.Errorf("the server sent nothing for %s (download_timeout)", t.patience)) })
		defer silence.Stop()
		heard = func() { silence.Reset(t.patience) }
	}
	response, err := t.next.RoundTrip(request.WithContext(ctx))
	if err == nil {
		err = t.drain(response, heard)
	}
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	response.Request = request
	return response, nil
}

func (t *wholeAnswers) drain(response *http.Response, heard func()) error {
	body := response.Body
	defer body.Close()
	if response.ContentLength > t.limit {
		return text.TooLarge(t.limit)
	}
	// One growing buffer would need thrice the limit to find an answer too large.
	var chunks []io.Reader
	var size int64
	for buffer := make([]byte, 64<<10); ; {
		heard()
		n, err := body.Read(buffer)
		chunks, size = append(chunks, bytes.NewReader(bytes.Clone(buffer[:n]))), size+int64(n)
		switch {
		case t.held.Add(int64(n)) > t.limit:
			return text.TooLarge(t.limit)
		case errors.Is(err, io.EOF):
			response.Body = io.NopCloser(io.MultiReader(chunks...))
			return nil
		case err != nil:
			t.held.Add(-size)
			return err
		}
	}
}
