package helm

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"kubego/module_utils/helm/internal/manifests"
	"kubego/module_utils/kube"
	"kubego/module_utils/text"
)

const maxTestLogBytes = 1 << 20

// readTestLog returns the last lines of each container of a Pod, or of a Job's pods, oldest first. A log that cannot be
// read is a warning, since the test's outcome is known without it.
func (s session) readTestLog(ctx context.Context, test *kube.Object) string {
	if s.Recorder == nil {
		return ""
	}
	var err error
	if manifests.GroupKind(test) == "Job.batch" {
		err = s.Recorder.NoteJob(ctx, test)
	}
	var log strings.Builder
	for _, pod := range s.Recorder.Pods(test) {
		for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
			part, failure := s.Recorder.Log(ctx, pod.UID, container.Name)
			if err = cmp.Or(err, failure); part != "" {
				log.WriteString(text.Printable(strings.TrimSuffix(part, "\n") + "\n"))
			}
		}
	}
	if err != nil {
		s.Task.Warn("The log of test %s is incomplete: %v", test.GetName(), err)
	}
	return log.String()
}
