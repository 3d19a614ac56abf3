package wait

import (
	"context"
	"math"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"kubego/module_utils/kube"
	"kubego/module_utils/podlog"
)

// withRecorder returns a waiter that has a Recorder until release is called.
func (w *Waiter) withRecorder(ctx context.Context) (_ *Waiter, release func()) {
	if w.Recorder != nil {
		return w, func() {}
	}
	ctx, release = context.WithCancel(ctx)
	own := *w
	own.Recorder = podlog.NewRecorder(ctx, w.Client, w.logTail())
	return &own, release
}

// recording feeds the waiter's Recorder for the length of one wait.
type recording struct {
	ctx    context.Context
	waiter *Waiter

	mu sync.Mutex
	// jobs has the function that stops following each Job's pods.
	jobs    map[types.UID]context.CancelFunc
	running sync.WaitGroup
}

func (w *Waiter) startRecording(ctx context.Context) *recording {
	return &recording{ctx: ctx, waiter: w, jobs: map[types.UID]context.CancelFunc{}}
}

// track is told of each change to a target. Unless all logs are wanted, it records only what may be gone when the wait fails.
func (r *recording) track(target *Target) {
	object, recorder := target.Object, r.waiter.Recorder
	if object == nil || target.Rule == nil {
		return
	}
	switch groupKind(object) {
	case "Pod":
		if controller := metav1.GetControllerOfNoCopy(object); recorder.KeepsAll() || controller != nil && controller.Kind == "Job" {
			recorder.Gather(object)
		}
	case "Job.batch":
		r.mu.Lock()
		defer r.mu.Unlock()
		stop := r.jobs[object.GetUID()]
		if stop != nil && target.Verdict.State == Ready {
			stop()
		} else if stop == nil && target.Verdict.State == Pending && (recorder.KeepsAll() || deletesItsPods(object.Object)) {
			r.followPods(object)
		}
	}
}

// deletesItsPods reports a Job whose pods Kubernetes deletes when it fails, or just after.
func deletesItsPods(job fields) bool {
	ttl, expires := job.at("spec.ttlSecondsAfterFinished").(int64)
	return job.text("spec.template.spec.restartPolicy") == "OnFailure" || job.at("spec.activeDeadlineSeconds") != nil || expires && ttl < 60
}

func (r *recording) followPods(job *kube.Object) {
	ctx, stop := context.WithCancel(r.ctx)
	r.jobs[job.GetUID()] = stop
	selector, _ := kube.PodSelector(job) // the server has validated it
	pods := &feed{
		ref: kube.Pods.Ref(job.GetNamespace(), ""), selector: kube.Selector{Labels: []string{selector}},
		done: func() bool { return false },
		observe: func(_ string, pod *kube.Object) {
			if pod != nil {
				r.waiter.Recorder.Gather(pod)
			}
		},
	}
	plain := &Waiter{Client: r.waiter.Client, Sleep: r.waiter.Sleep}
	// A user who may not list pods gets an explanation without them.
	r.running.Go(func() { _ = plain.follow(ctx, time.Now().Add(math.MaxInt32*time.Second), pods) })
}

func (r *recording) stop() {
	for _, stop := range r.jobs {
		stop()
	}
	r.running.Wait()
}
