package podlog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"kubego/module_utils/kube"
)

// These bound a recorder's streams and memory, however many pods a Job runs. A log that is dropped to meet them is
// read again if it is asked for.
const (
	maxLogs       = 32
	maxTotalBytes = 65 << 20
)

// Recorder keeps pods and their logs beyond their deletion. Its caller tells it of each change to a pod.
type Recorder struct {
	// ctx ends the reads that go on in the background.
	ctx    context.Context
	client *kube.Client
	keep   Keep
	// refused says that the user may not read logs, so none is read ahead.
	refused atomic.Bool

	mu   sync.Mutex
	pods map[types.UID]*record
	// kept are the logs that hold memory, oldest first.
	kept []*runLog
	// wanted is never dropped. It is the latest to fail, or to be asked for.
	wanted *runLog
}

// record is what is known of one pod.
type record struct {
	pod *corev1.Pod
	// final says that its deletion has begun. What happens after that shows how it was killed, not how it failed.
	final bool
	// logs are by the runs' IDs.
	logs map[string]*runLog
}

// NewRecorder sends no request. The caller must end ctx once it has the logs that it wants.
func NewRecorder(ctx context.Context, client *kube.Client, keep Keep) *Recorder {
	return &Recorder{ctx: ctx, client: client, keep: keep, pods: map[types.UID]*record{}}
}

// KeepsAll reports Keep.All.
func (r *Recorder) KeepsAll() bool { return r.keep.All }

// Note records a pod's state, and starts no read.
func (r *Recorder) Note(pod *kube.Object) { r.observe(pod, false) }

// Gather records a pod's state, and starts to read the logs that Keep asks for.
func (r *Recorder) Gather(pod *kube.Object) { r.observe(pod, r.keep.Bytes > 0 && !r.refused.Load()) }

func (r *Recorder) observe(object *kube.Object, readAhead bool) {
	pod := &corev1.Pod{}
	if runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, pod) != nil {
		return
	}
	pod.ManagedFields = nil
	r.mu.Lock()
	defer r.mu.Unlock()
	known := cmp.Or(r.pods[pod.UID], &record{pod: pod, logs: map[string]*runLog{}})
	r.pods[pod.UID] = known
	deleting := pod.DeletionTimestamp != nil
	for _, status := range statuses(pod) {
		runs := runsOf(status)
		known.advance(status.Name, runs)
		for _, run := range runs {
			worthReading := run.failed || deleting && run.stage == running || r.keep.All && !IsSidecar(pod, status.Name)
			if readAhead && worthReading && !known.final && known.logs[run.id].needsReading(run) {
				r.start(known, status.Name, run)
			}
			if log := known.logs[run.id]; log != nil && run.failed && !log.dropped && !deleting {
				r.wanted = log
			}
		}
	}
	if _, failure := Failure(known.pod); !known.final && (!deleting || failure == nil || known.pod == pod) {
		if deleting {
			undoKills(pod)
		}
		known.pod = pod
	}
	known.final = known.final || deleting
}

// advance tells the logs of a container how far their runs have come.
func (p *record) advance(container string, runs []run) {
	for id, log := range p.logs {
		if log.source.Container != container {
			continue
		}
		now := run{id: id, stage: superseded}
		for _, run := range runs {
			if run.id == id {
				now = run
			}
		}
		log.update(now)
	}
}

// needsReading takes nil for a run whose log has not been read. A run that was read between its end and its restart is
// read once more, since the node may have answered with the next run.
func (l *runLog) needsReading(now run) bool {
	return l == nil || now.failed && l.began < now.stage && (l.dropped || l.began == ended)
}

// start is called with the mutex held.
func (r *Recorder) start(of *record, container string, run run) {
	ctx, stop := context.WithCancel(r.ctx)
	log := r.newLog(of.pod, container, run)
	log.stop, log.earlier = stop, of.logs[run.id]
	of.logs[run.id], r.kept = log, append(r.kept, log)
	r.makeRoom(log)
	go log.follow(ctx)
}

func (r *Recorder) newLog(pod *corev1.Pod, container string, run run) *runLog {
	log := &runLog{
		recorder: r, source: Source{r.client, kube.Pods.Ref(pod.Namespace, pod.Name), container}, buffer: buffer{Keep: r.keep},
		began: run.stage, over: make(chan struct{}), done: make(chan struct{}), stop: func() {},
	}
	log.update(run)
	return log
}

// makeRoom drops the oldest log if there are too many, or the largest if they hold too much. It is called with the mutex held.
func (r *Recorder) makeRoom(spared *runLog) {
	total := 0
	var victim *runLog
	for _, log := range r.kept {
		total += log.buffer.size
		if log != spared && log != r.wanted && (victim == nil || len(r.kept) <= maxLogs && log.buffer.size > victim.buffer.size) {
			victim = log
		}
	}
	if victim != nil && (len(r.kept) > maxLogs || total > maxTotalBytes) {
		victim.stop()
		victim.buffer, victim.dropped = buffer{Keep: r.keep}, true
		r.kept = slices.DeleteFunc(r.kept, func(log *runLog) bool { return log == victim })
	}
}

// Pods returns a pod, or those that a workload controls, oldest first. One that has been deleted is as it was before
// that killed its containers, and has a deletionTimestamp only if none of them had been seen to fail by then.
func (r *Recorder) Pods(of *kube.Object) (pods []*corev1.Pod) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for uid, known := range r.pods {
		if uid == of.GetUID() || metav1.IsControlledBy(known.pod, of) {
			pods = append(pods, known.pod)
		}
	}
	slices.SortFunc(pods, func(a, b *corev1.Pod) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	})
	return pods
}

// NoteJob lists a Job's pods and records their state, of which a watch may not have told yet.
func (r *Recorder) NoteJob(ctx context.Context, job *kube.Object) error {
	selector, err := kube.PodSelector(job)
	if err != nil {
		return err
	}
	pods, _, err := r.client.List(ctx, kube.Pods.Ref(job.GetNamespace(), ""), kube.Selector{Labels: []string{selector}})
	for _, pod := range pods {
		r.Note(pod)
	}
	return err
}

// Log returns the log of a container's latest run to end, or else of the one that goes on. It is empty for a container
// that has not started. An error says why all or part of it is missing. The pod must be one that was recorded.
func (r *Recorder) Log(ctx context.Context, pod types.UID, container string) (string, error) {
	r.mu.Lock()
	known := r.pods[pod]
	var runs []run
	for _, status := range statuses(known.pod) {
		if status.Name == container {
			runs = runsOf(status)
		}
	}
	if len(runs) == 2 && runs[1].stage == ended {
		runs = runs[1:]
	}
	if len(runs) == 0 {
		r.mu.Unlock()
		return "", nil
	}
	log := known.logs[runs[0].id]
	if log == nil || log.dropped {
		earlier := log
		log = r.newLog(known.pod, container, runs[0])
		if log.earlier = earlier; earlier != nil {
			log.update(earlier.run)
		}
		log.err = errors.New("it was not read")
		close(log.done)
	}
	r.wanted = log
	log.deleting.Store(known.final)
	others := slices.DeleteFunc(slices.Clone(r.kept), func(other *runLog) bool {
		return known.logs[other.id] != other || other.source.Container != container || other.id == log.id
	})
	r.mu.Unlock()
	text, err := log.best(ctx)
	// Between two reads of a pod, a run may begin, fail and be removed.
	if text == "" && err != nil && runs[0].failed && len(others) > 0 {
		if text, _ = others[len(others)-1].best(ctx); text != "" {
			err = fmt.Errorf("this is of another run of the container; the one that failed last cannot be read: %w", err)
		}
	}
	return text, err
}

// best is finish, with the help of an earlier reading of the same run.
func (l *runLog) best(ctx context.Context) (string, error) {
	l.finishing.Lock()
	defer l.finishing.Unlock()
	text, err := l.finish(ctx)
	l.recorder.mu.Lock()
	earlier, dropped := l.earlier, l.earlier != nil && l.earlier.dropped
	l.recorder.mu.Unlock()
	switch {
	case earlier == nil && text == "" && l.stage == previous && errors.Is(err, ErrRemoved):
		// The container has ended again since its status was read, and the node keeps only one run that has ended.
		l.stage = ended
		return l.finish(ctx)
	case earlier == nil:
	case !dropped && text == "" && err != nil:
		return earlier.finish(ctx)
	case dropped && err == nil && l.buffer.Lines == 0:
		<-earlier.done
		if first := earlier.cursor.first; !first.IsZero() && !first.Equal(l.cursor.first) {
			err = errRotated
		}
	}
	return text, err
}
