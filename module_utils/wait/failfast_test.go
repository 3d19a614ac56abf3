package wait

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyTheLatestChangesDeadlineCounts(t *testing.T) {
	// Each is a Deployment of generation 2.
	type state struct {
		observed     int
		reason, time string
	}
	const exceeded = "ProgressDeadlineExceeded"
	for name, c := range map[string]struct {
		states []state
		passed bool
	}{
		"under way":              {[]state{{2, "ReplicaSetUpdated", "early"}}, false},
		"passed before the wait": {[]state{{2, exceeded, "early"}}, true},
		"passed during the wait": {[]state{{1, "NewReplicaSetAvailable", "early"}, {2, exceeded, "late"}}, true},
		"left from before":       {[]state{{1, exceeded, "early"}, {2, exceeded, "early"}}, false},
		"passed again":           {[]state{{1, exceeded, "early"}, {2, exceeded, "late"}}, true},
	} {
		h, cause := &history{}, ""
		for _, s := range c.states {
			cause = h.passedDeadline(parse(t, fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {generation: 2},
  status: {observedGeneration: %d, conditions: [{type: Progressing, reason: %s, lastUpdateTime: %s}]}}`, s.observed, s.reason, s.time)))
		}
		assert.Equal(t, c.passed, cause != "", name)
	}
}

func TestOnlyThePodsPresentImageCounts(t *testing.T) {
	for name, c := range map[string]struct{ image, reason, want string }{
		"invalid":         {"BAD", "InvalidImageName", "BAD"},
		"since corrected": {"good", "InvalidImageName", ""},
		"only missing":    {"BAD", "ImagePullBackOff", ""},
	} {
		p := parse(t, fmt.Sprintf(`{kind: Pod, spec: {initContainers: [{name: app, image: %s}]},
  status: {initContainerStatuses: [{name: app, state: {waiting: {reason: %s, message: 'image "BAD"'}}}]}}`, c.image, c.reason))
		assert.Equal(t, c.want, refusedImage(p.Object), name)
	}
}
