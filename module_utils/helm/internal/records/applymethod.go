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
	"strings"

	"helm.sh/helm/v3/pkg/release"

	"kubego/internal/nested"
	"kubego/module_utils/helm/internal/responsebody"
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
	// history is the answer to the task's first read of the records. It is decoded only if a method is needed.
	history []byte
	// serverSide says of each revision that was asked about or created whether it was applied on the server.
	serverSide map[int]bool
	// applying says that the task applies on the server, and patching that it upgrades by patches.
	applying, patching bool
}

// AppliedServerSide reports whether the record of a revision that Read returned says that it was applied on the server.
func (s *Store) AppliedServerSide(revision *release.Release) (bool, error) {
	return s.methods.appliedServerSide(revision.Version)
}

// RecordServerSide has the revisions that the task creates recorded as applied on the server.
func (s *Store) RecordServerSide() { s.methods.applying = true }

// RecordPatches is for an upgrade that patches. If it fails, the revision that stays deployed loses its
// method, as under Helm 3: by that Helm 4 knows to take over the fields that were patched.
func (s *Store) RecordPatches() { s.methods.patching = true }

func (m *applyMethods) appliedServerSide(version int) (bool, error) {
	if known, found := m.serverSide[version]; found || m.history == nil {
		return known, nil
	}
	var list struct {
		Kind  string
		Items []map[string]any
	}
	err := json.Unmarshal(m.history, &list)
	for _, item := range list.Items {
		if versionOf(item) == version && err == nil {
			var stored *record
			stored, err = decodeRecord(nested.With(item, strings.TrimSuffix(list.Kind, "List"), "kind"))
			m.serverSide[version] = err == nil && string(stored.release[applyMethodField]) == serverSideMethod
		}
	}
	if err != nil {
		return false, fmt.Errorf("cannot read how revision %d was applied: %w", version, err)
	}
	return m.serverSide[version], nil
}

func (m *applyMethods) wrap(next http.RoundTripper) http.RoundTripper {
	m.next = next
	return m
}

func (m *applyMethods) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method == http.MethodPost || request.Method == http.MethodPut {
		body, err := m.withMethod(request.Body)
		if err = errors.Join(err, request.Body.Close()); err != nil {
			return nil, fmt.Errorf("cannot record the apply method: %w", err)
		}
		request = request.Clone(request.Context())
		request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	}
	if m.history != nil || !request.URL.Query().Has("labelSelector") {
		return m.next.RoundTrip(request)
	}
	return responsebody.Edit(m.next, request, func(body []byte) []byte {
		m.history = body
		return body
	})
}

// withMethod puts the method into a new record, and back into one that is written again.
func (m *applyMethods) withMethod(body io.Reader) ([]byte, error) {
	text, err := io.ReadAll(body)
	var object map[string]any
	if err = errors.Join(err, json.Unmarshal(text, &object)); err != nil {
		return nil, err
	}
	if m.patching && nested.Get[string](object, "metadata", "labels", "status") == release.StatusDeployed.String() {
		m.serverSide[versionOf(object)] = false
	}
	if onServer, err := m.appliedServerSide(versionOf(object)); !onServer {
		return text, err
	}
	sent, err := decodeRecord(object)
	if err != nil {
		return nil, err
	}
	sent.release[applyMethodField] = json.RawMessage(serverSideMethod)
	return sent.encode()
}

func versionOf(object map[string]any) int {
	version, _ := strconv.Atoi(nested.Get[string](object, "metadata", "labels", "version"))
	return version
}

// record is the Secret or ConfigMap that holds a revision, as JSON in gzip in base64. A Secret adds its own base64.
type record struct {
	object  map[string]any
	release map[string]json.RawMessage
}

func (r *record) base64Layers() int {
	if r.object["kind"] == "Secret" {
		return 2
	}
	return 1
}

func decodeRecord(object map[string]any) (r *record, err error) {
	r = &record{object: object}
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
