package records

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"

	"helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/storage"

	"kubego/internal/nested"
)

// Helm 4 records a server-side apply in a field that the v3 SDK drops, and goes by it under --server-side=auto.
// The field is read and written here, between the SDK's driver and the cluster. The SQL driver does not pass by.

const (
	applyMethodField = "apply_method"
	serverSideMethod = `"ssa"`
)

// applyMethods is the transport of the SDK's driver.
type applyMethods struct {
	next http.RoundTripper
	// serverSide says of each revision that was asked about or created whether it was applied on the server.
	serverSide map[int]bool
	// reading is set while a record is fetched for its method, and writing while the task applies on the server.
	reading, writing bool
}

// AppliedServerSide reports whether a revision's record says that it was applied on the server. It costs one request.
func (s *Store) AppliedServerSide(revision *release.Release) (bool, error) {
	if _, known := s.methods.serverSide[revision.Version]; !known {
		s.methods.reading = true
		defer func() { s.methods.reading = false }()
		if _, err := storage.Init(s.Driver).Get(s.name, revision.Version); err != nil {
			return false, fmt.Errorf("cannot read how revision %d was applied: %w", revision.Version, err)
		}
	}
	return s.methods.serverSide[revision.Version], nil
}

// RecordServerSide has the revisions that the task creates recorded as applied on the server, and those that it
// supersedes keep their method. Without it they lose that, as under Helm 3: then Helm 4 knows to take over patched fields.
func (s *Store) RecordServerSide() error {
	for _, revision := range s.read {
		if revision == s.read[0] || revision.Info.Status == release.StatusDeployed {
			if _, err := s.AppliedServerSide(revision); err != nil {
				return err
			}
		}
	}
	s.methods.writing = true
	return nil
}

func (m *applyMethods) wrap(next http.RoundTripper) http.RoundTripper {
	m.next = next
	return m
}

func (m *applyMethods) RoundTrip(request *http.Request) (*http.Response, error) {
	if m.writing && (request.Method == http.MethodPost || request.Method == http.MethodPut) {
		body, err := m.withMethod(request.Body)
		if err = errors.Join(err, request.Body.Close()); err != nil {
			return nil, fmt.Errorf("cannot record the apply method: %w", err)
		}
		request = request.Clone(request.Context())
		request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	}
	response, err := m.next.RoundTrip(request)
	if err != nil || !m.reading || response.StatusCode != http.StatusOK {
		return response, err
	}
	body, err := io.ReadAll(response.Body)
	if err = errors.Join(err, response.Body.Close()); err != nil {
		return nil, err
	}
	stored, err := decodeRecord(bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	m.serverSide[stored.version] = string(stored.release[applyMethodField]) == serverSideMethod
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}

func (m *applyMethods) withMethod(body io.Reader) ([]byte, error) {
	sent, err := decodeRecord(body)
	if err != nil {
		return nil, err
	}
	if m.serverSide[sent.version] {
		sent.release[applyMethodField] = json.RawMessage(serverSideMethod)
	}
	return sent.encode()
}

// record is the Secret or ConfigMap that holds a revision, as JSON in gzip in base64. A Secret adds its own base64.
type record struct {
	object  map[string]any
	version int
	release map[string]json.RawMessage
}

func (r *record) base64Layers() int {
	if r.object["kind"] == "Secret" {
		return 2
	}
	return 1
}

func decodeRecord(body io.Reader) (r *record, err error) {
	r = &record{}
	if err := json.NewDecoder(body).Decode(&r.object); err != nil {
		return nil, err
	}
	if r.version, err = strconv.Atoi(nested.Get[string](r.object, "metadata", "labels", "version")); err != nil {
		return nil, err
	}
	data := []byte(nested.Get[string](r.object, "data", "release"))
	for range r.base64Layers() {
		if data, err = base64.StdEncoding.AppendDecode(nil, data); err != nil {
			return nil, err
		}
	}
	var text io.Reader = bytes.NewReader(data)
	// Helm also reads a record that is not compressed.
	if !bytes.HasPrefix(data, []byte("{")) {
		if text, err = gzip.NewReader(text); err != nil {
			return nil, err
		}
	}
	return r, json.NewDecoder(text).Decode(&r.release)
}

func (r *record) encode() ([]byte, error) {
	var packed bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression) // the level is valid
	if err := errors.Join(json.NewEncoder(writer).Encode(r.release), writer.Close()); err != nil {
		return nil, err
	}
	data := packed.Bytes()
	for range r.base64Layers() {
		data = base64.StdEncoding.AppendEncode(nil, data)
	}
	return json.Marshal(nested.With(r.object, string(data), "data", "release"))
}
