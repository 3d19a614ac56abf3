package wait

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"kubego/module_utils/kube"
)

// failFast finds what ends a wait under wait_fail_fast. It serves one wait, and is nil without that option.
type failFast struct {
	waiter *Waiter

	mu   sync.Mutex
	seen map[types.UID]*history
}

// history is what failFast remembers of one object.
type history struct {
	// earlierDeadline is the time of a deadline that had passed before the latest change. After a rollback, the
	// controller leaves that condition in place until it sees progress.
	earlierDeadline string
	// invalidImage is what the pods said at podsRead.
	invalidImage string
	podsRead     time.Time
}

func (w *Waiter) newFailFast() *failFast {
	if !w.failFast {
		return nil
	}
	return &failFast{waiter: w, seen: map[types.UID]*history{}}
}

// judge fails a pending target that will not become ready without another change.
func (f *failFast) judge(ctx context.Context, target *Target) {
	if f == nil || target.Verdict.State != Pending || target.Rule == nil || target.Object == nil {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	object := target.Object
	h := f.seen[object.GetUID()]
	if h == nil {
		h = &history{}
		f.seen[object.GetUID()] = h
	}
	cause := h.passedDeadline(object)
	if cause == "" && !fields(object.Object).stale() {
		if time.Since(h.podsRead) >= reviewInterval/2 {
			h.invalidImage, h.podsRead = f.invalidImage(ctx, object), time.Now()
		}
		cause = h.invalidImage
	} else {
		h.podsRead = time.Time{}
	}
	if cause != "" {
		target.Verdict = Verdict{Failed, fmt.Sprintf("%s; %s (wait_fail_fast)", target.Verdict.Reason, cause)}
	}
}

func (h *history) passedDeadline(object *kube.Object) string {
	n := fields(object.Object)
	progressing := n.condition("Progressing")
	if groupKind(object) != "Deployment.apps" || progressing.text("reason") != "ProgressDeadlineExceeded" {
		return ""
	}
	if n.stale() {
		h.earlierDeadline = progressing.text("lastUpdateTime")
	}
	if progressing.text("lastUpdateTime") == h.earlierDeadline {
		return ""
	}
	return "its progress deadline has passed"
}

// invalidImage goes by the kubelet, not by the name itself, which an admission webhook may rewrite.
func (f *failFast) invalidImage(ctx context.Context, object *kube.Object) string {
	ctx, cancel := context.WithTimeout(ctx, lastReadTimeout)
	defer cancel()
	for _, p := range newDiagnosis(f.waiter.Client, object).unreadyPods(ctx) {
		image := refusedImage(p.Object)
		if image == "" {
			continue
		}
		// A controller that names another image by now will replace the pod.
		owners, err := f.waiter.readControllers(ctx, []*kube.Object{p})
		stays := err == nil && p.GetDeletionTimestamp() == nil
		for _, owner := range owners {
			stays = stays && owner != nil && slices.ContainsFunc(containers(owner.Object, "spec.template.spec"), func(c fields) bool { return c.text("image") == image })
		}
		if stays {
			return fmt.Sprintf("the image name %q can never be valid", image)
		}
		// Its siblings would cost the same requests and give the same answer.
		break
	}
	return ""
}

// refusedImage returns an image of a pod whose name the kubelet cannot parse. The message must name it, since the
// status lags behind a corrected spec.
func refusedImage(pod fields) string {
	for _, trouble := range podTroubles(pod) {
		if trouble.Reason == "InvalidImageName" && strings.Contains(trouble.Message, strconv.Quote(trouble.Image)) {
			return trouble.Image
		}
	}
	return ""
}

func containers(n fields, spec string) []fields {
	return slices.Concat(n.list(spec+".initContainers"), n.list(spec+".containers"))
}
