package wait

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWhichContainersAreTheTrouble(t *testing.T) {
	states := strings.NewReplacer("KILLED", "{terminated: {exitCode: 137, reason: Error}}", "BAD", "{terminated: {exitCode: 3, reason: Error}}", "RUNS", "{running: {}}")
	const failed = ", status: {phase: Failed, initContainerStatuses: [{name: i, state: KILLED}], containerStatuses: [{name: a, state: BAD}]}"
	const restarted = ", status: {containerStatuses: [{name: a, ready: true, state: RUNS, lastState: BAD}]}"
	for pod, want := range map[string]string{
		"spec: {initContainers: [{name: i, restartPolicy: Always}]}" + failed:                                    "a Error",
		"spec: {initContainers: [{name: i, restartPolicy: Never}]}" + failed:                                     "i Error, a Error",
		"spec: {restartPolicy: OnFailure}" + restarted:                                                           "a Error",
		"spec: {restartPolicy: Always}" + restarted:                                                              "",
		"metadata: {deletionTimestamp: now}, status: {containerStatuses: [{name: a, ready: true, state: RUNS}]}": "a " + runningDeleted,
	} {
		var got []string
		for _, trouble := range podTroubles(parse(t, "{"+states.Replace(pod)+"}").Object) {
			got = append(got, joinWords(" ", trouble.Container, trouble.Reason))
		}
		assert.Equal(t, want, strings.Join(got, ", "), pod)
	}
}
