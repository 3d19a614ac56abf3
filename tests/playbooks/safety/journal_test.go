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

// retried leaves out the one request that spends a code.
func (s step) retried() bool { return s.path != "/oauth/token" }

func (s step) isWrite() bool { return s.write }

func (s step) String() string { return fmt.Sprintf("%s %s (%d)", s.method, s.path, s.earlier+1) }

// journal numbers the requests of one run.
type journal struct {
	mutex sync.Mutex
	steps []step
	times []time.Time
}

func (j *journal) note(r *http.Request) step {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	s := step{method: r.Method, path: r.URL.Path, write: r.Method != http.MethodGet || r.Header.Get("Upgrade") != ""}
	for slices.Contains(j.steps, s) {
		s.earlier++
	}
	j.steps, j.times = append(j.steps, s), append(j.times, time.Now())
	return s
}

// observe runs a module with every request but a watch noted, and with fault in place of the server
// for the target.
func (x *trial) observe(target step, fault harness.Fault, run func()) *journal {
	j := &journal{}
	x.during(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if !r.URL.Query().Has("watch") && j.note(r) == target {
			fault(w, r, pass)
		} else {
			pass.ServeHTTP(w, r)
		}
	}, run)
	j.mutex.Lock()
	defer j.mutex.Unlock()
	return &journal{steps: slices.Clone(j.steps), times: slices.Clone(j.times)}
}
