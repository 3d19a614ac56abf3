package k8sscale

import (
	"context"
	"fmt"
	"time"

	"kubego/module_utils/kube"
	"kubego/module_utils/wait"
)

// target returns what to await for a scaled object, or nil.
func (s *scaler) target(ctx context.Context, ref kube.Ref, object *kube.Object) *wait.Target {
	target := s.waiter.Targets(ref, object)[0]
	general, own := target.Rule, replicasReady
	switch {
	case s.WaitCondition.Type != "" || len(s.WaitFor) > 0, ref.Is("batch", "Job") && s.waiter.Together:
		return target
	case ref.Is("batch", "Job"):
		return nil
	case isBuiltIn(ref):
	case object.Object["status"] == nil:
		s.task.Warn("%s has no status, so its replicas were not awaited.", ref)
		return nil
	default:
		own = func(*kube.Object) wait.Verdict { return s.replicasReported(ctx, ref) }
	}
	target.Rule = func(object *kube.Object) wait.Verdict {
		if verdict := general(object); verdict.State != wait.Ready {
			return verdict
		}
		return own(object)
	}
	return target
}

func isBuiltIn(ref kube.Ref) bool {
	return ref.Group == "" || ref.Group == "apps" || ref.Group == "batch"
}

// replicasReady is needed for a paused Deployment, which scales although the general rule takes it for ready.
func replicasReady(object *kube.Object) wait.Verdict {
	want, have, ready := number(object, "spec", "replicas"), number(object, "status", "replicas"), number(object, "status", "readyReplicas")
	switch {
	case number(object, "status", "observedGeneration") < object.GetGeneration():
		return wait.Verdict{Reason: "its controller has not seen the latest change"}
	case have > want:
		return wait.Verdict{Reason: fmt.Sprintf("%d replicas left, of which %d are wanted", have, want)}
	case ready < want:
		return wait.Verdict{Reason: fmt.Sprintf("%d of %d replicas ready", ready, want)}
	}
	return wait.Verdict{State: wait.Ready}
}

// replicasReported asks the scale subresource, since only the server knows which field has a custom resource's count.
func (s *scaler) replicasReported(ctx context.Context, ref kube.Ref) wait.Verdict {
	ctx, cancel := context.WithTimeout(ctx, max(s.waiter.Timeout, time.Second))
	defer cancel()
	scale, err := s.client.Get(ctx, ref.Sub("scale"))
	if err != nil {
		return wait.Verdict{Reason: "its scale cannot be read: " + err.Error()}
	}
	if want, have := number(scale, "spec", "replicas"), number(scale, "status", "replicas"); have != want {
		return wait.Verdict{Reason: fmt.Sprintf("it reports %d replicas, and %d are wanted", have, want)}
	}
	return wait.Verdict{State: wait.Ready}
}
