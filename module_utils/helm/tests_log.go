package helm

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"kubego/internal/nested"
	"kubego/module_utils/helm/internal/manifests"
	"kubego/module_utils/kube"
	"kubego/module_utils/pod"
	"kubego/module_utils/text"
)

const maxTestLogBytes = 1 << 20

// readTestLog returns the last lines of each container of a Pod, or of a Job's pods. A log that cannot be
// read is a warning, since the test's outcome is known without it.
func (s session) readTestLog(ctx context.Context, test *kube.Object, lines int) string {
	if lines == 0 {
		return ""
	}
	pods, err := s.podsOf(ctx, test)
	var log strings.Builder
	for _, one := range pods {
		for _, container := range slices.Concat(nested.Maps(one.Object, "spec", "initContainers"), nested.Maps(one.Object, "spec", "containers")) {
			part, failure := s.readContainerLog(ctx, one, nested.Get[string](container, "name"), lines)
			log.WriteString(part)
			// This is the answer for a container that never started, which the failure's message explains.
			if kube.StatusCode(failure) != http.StatusBadRequest {
				err = cmp.Or(err, failure)
			}
		}
	}
	if err != nil {
		s.Task.Warn("The log of test %s is incomplete: %v", test.GetName(), err)
	}
	return log.String()
}

// podsOf returns a Job's pods oldest first.
func (s session) podsOf(ctx context.Context, test *kube.Object) ([]*kube.Object, error) {
	switch manifests.GroupKind(test) {
	case "Pod":
		return []*kube.Object{test}, nil
	case "Job.batch":
		selector, err := kube.PodSelector(test)
		if err != nil {
			return nil, err
		}
		pods, _, err := s.Client.List(ctx, kube.Pods.Ref(test.GetNamespace(), ""), kube.Selector{Labels: []string{selector}})
		slices.SortStableFunc(pods, func(a, b *kube.Object) int { return a.GetCreationTimestamp().Compare(b.GetCreationTimestamp().Time) })
		return pods, err
	}
	return nil, nil
}

func (s session) readContainerLog(ctx context.Context, of *kube.Object, container string, lines int) (string, error) {
	var data strings.Builder
	query := url.Values{"tailLines": {strconv.Itoa(lines)}, "limitBytes": {strconv.Itoa(maxTestLogBytes + 1)}}
	err := pod.Container{Client: s.Client, Pod: kube.Pods.RefOf(of), Name: container}.Log(ctx, query, &data)
	log := data.String()
	if err == nil && len(log) > maxTestLogBytes {
		err = fmt.Errorf("the last %d lines of container %s hold more than %d MiB; lower log_lines", lines, container, maxTestLogBytes>>20)
	}
	if err != nil {
		// A line that was cut may end in half a secret, which masking would miss.
		log = log[:strings.LastIndexByte(log, '\n')+1]
	} else if log != "" && !strings.HasSuffix(log, "\n") {
		log += "\n"
	}
	return text.Printable(log), err
}
