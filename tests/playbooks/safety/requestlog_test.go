package safety

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"kubego/tests/harness"
)

// step is a request of a run, known by its method, its path and how many like it came before.
type step struct {
	method, path string
	earlier      int
	write        bool
}

// retried is false only for the OAuth token request, whose code works once.
func (s step) retried() bool { return s.path != "/oauth/token" }

func (s step) isWrite() bool { return s.write }

func (s step) String() string { return fmt.Sprintf("%s %s (%d)", s.method, s.path, s.earlier+1) }

// requestLog numbers the requests of one run.
type requestLog struct {
	mutex sync.Mutex
	steps []step
	times []time.Time
}

func (j *requestLog) add(r *http.Request) step {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	s := step{method: r.Method, path: r.URL.Path, write: r.Method != http.MethodGet || r.Header.Get("Upgrade") != ""}
	for slices.Contains(j.steps, s) {
		s.earlier++
	}
	j.steps, j.times = append(j.steps, s), append(j.times, time.Now())
	return s
}

// recordRequests calls run and logs every request except watches. The target request goes to fault
// and not to the server.
func (x *testCase) recordRequests(target step, fault harness.Fault, run func()) *requestLog {
	j := &requestLog{}
	x.withFault(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if !r.URL.Query().Has("watch") && j.add(r) == target {
			fault(w, r, pass)
		} else {
			pass.ServeHTTP(w, r)
		}
	}, run)
	j.mutex.Lock()
	defer j.mutex.Unlock()
	return &requestLog{steps: slices.Clone(j.steps), times: slices.Clone(j.times)}
}
