package harness

import (
	"bytes"
	"encoding/json"
	"io"
	"math"
	"net/url"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/stretchr/testify/require"
)

// Request is an event of the API server's audit log.
type Request struct {
	// Verb is get, list, watch, create, update, patch, delete or deletecollection.
	Verb      string
	URI       string    `json:"requestURI"`
	Received  time.Time `json:"requestReceivedTimestamp"`
	UserAgent string

	User, ImpersonatedUser struct {
		Username string
		Groups   []string
	}
	ObjectRef struct{ APIGroup, Resource, Subresource, Namespace, Name string }
	// ResponseStatus is empty while the request is still open.
	ResponseStatus struct{ Code int }
	// Body is kept for deletions and evictions only.
	Body Object `json:"requestObject"`

	AuditID, Stage string
}

func (r Request) String() string { return r.Verb + " " + r.URI }

// IsWrite tells whether the request asked to store or delete something. Dry runs,
// reviews and streams to a pod do not.
func (r Request) IsWrite() bool { return r.mutates() && !r.IsDryRun() }

func (r Request) mutates() bool {
	return slices.Contains([]string{"create", "update", "patch", "delete", "deletecollection"}, r.Verb) &&
		!slices.Contains([]string{"exec", "attach", "portforward"}, r.ObjectRef.Subresource) &&
		!slices.Contains([]string{"authentication.k8s.io", "authorization.k8s.io"}, r.ObjectRef.APIGroup)
}

// IsDryRun tells whether the server took the request for a dry run.
func (r Request) IsDryRun() bool {
	// When a deletion has a body, the server ignores its query.
	if r.Body != nil && r.Verb != "create" {
		return len(r.Body.List("dryRun")) > 0
	}
	uri, err := url.Parse(r.URI)
	return err == nil && uri.Query().Has("dryRun") || len(r.Body.List("deleteOptions.dryRun")) > 0
}

// Writes keeps those of the requests that are writes.
func Writes(requests []Request) []Request {
	return slices.DeleteFunc(slices.Clone(requests), func(r Request) bool { return !r.IsWrite() })
}

// Requests lists, in order of arrival, the requests made as Admin or as a service
// account of the test's namespace. It skips the test if there is no audit log.
func (h *H) Requests() []Request {
	h.t.Helper()
	if h.audit == nil {
		h.Skip("the cluster has no audit log")
	}
	// A completion is logged after the response is sent, and only it has the body.
	unfinished := func(r Request) bool { return r.mutates() && r.Stage == "RequestReceived" }
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		requests, err := h.audit.read()
		require.NoError(h.t, err)
		if !slices.ContainsFunc(requests, unfinished) || time.Now().After(deadline) {
			return requests
		}
	}
}

// guardCheckMode fails the test for each task that wrote in check mode.
func (h *H) guardCheckMode(tasks ...*Result) {
	h.t.Helper()
	tasks = slices.DeleteFunc(slices.Clone(tasks), func(task *Result) bool { return !task.CheckMode })
	// What kubernetes.core does in check mode is not ours to judge.
	if len(tasks) == 0 || h.api == nil || h.Ansible == "reference" {
		return
	}
	if h.audit == nil {
		h.t.Log("the cluster has no audit log, so it is NOT checked that check mode wrote nothing")
		return
	}
	writes := Writes(h.Requests())
	for _, task := range tasks {
		if own := task.during(writes); len(own) > 0 {
			h.t.Errorf("task %q wrote in check mode: %v", task.Name, own)
		}
	}
}

// auditLog is one test's view of the log, which all tests on the cluster fill.
type auditLog struct {
	path string
	// user is part of the name of each of the test's users.
	user string

	mu sync.Mutex
	// start is the offset of the first line that is not read yet.
	start     int64
	requests  []Request
	positions map[string]int
}

func (a *auditLog) read() ([]Request, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	file, err := os.Open(a.path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.NewSectionReader(file, a.start, math.MaxInt64-a.start))
	if err != nil {
		return nil, err
	}
	data = data[:bytes.LastIndexByte(data, '\n')+1]
	a.start += int64(len(data))
	admin, account := []byte(`"user":{"username":"`+a.user), []byte(`"user":{"username":"system:serviceaccount:`+a.user)
	for line := range bytes.Lines(data) {
		if !bytes.Contains(line, admin) && !bytes.Contains(line, account) {
			continue
		}
		var request Request
		if err := json.Unmarshal(line, &request); err != nil {
			return nil, err
		}
		// A later stage of a request replaces the earlier one.
		if i, seen := a.positions[request.AuditID]; seen {
			a.requests[i] = request
		} else {
			a.positions[request.AuditID] = len(a.requests)
			a.requests = append(a.requests, request)
		}
	}
	return slices.Clone(a.requests), nil
}
