package transport

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
)

func TestDecodeContainersAgreesWithTheWholePod(t *testing.T) {
	for _, annotated := range []string{"", "sidecar", "setup", "debugger", "unknown"} {
		data := []byte(`{"metadata": {"annotations": {"` + defaultContainerAnnotation + `": "` + annotated + `"}},
			"spec": {"containers": [{"name": "web"}, {"name": "sidecar"}], "initContainers": [{"name": "setup"}], "ephemeralContainers": [{"name": "debugger"}]},
			"status": {
				"containerStatuses": [{"name": "web", "containerID": "a", "state": {"running": {}}}, {"name": "sidecar", "containerID": "b", "state": {"terminated": {}}}],
				"initContainerStatuses": [{"name": "setup", "containerID": "c", "state": {"running": {}}}],
				"ephemeralContainerStatuses": [{"name": "debugger", "containerID": "d", "state": {"running": {}}}]}}`)
		var whole corev1.Pod
		require.NoError(t, json.Unmarshal(data, &whole))
		pod := decodeContainers(data)

		want, _ := DefaultContainer(&whole)
		got, _ := DefaultContainer(pod)
		assert.Equal(t, want, got, annotated)
		assert.Equal(t, []corev1.ContainerStatus{{Name: "web", ContainerID: "a"}, {Name: "setup", ContainerID: "c"}, {Name: "debugger", ContainerID: "d"}}, Statuses(pod))
	}
}

func TestDecodeContainersOfWhatIsNoPod(t *testing.T) {
	for _, data := range []string{"", "null", "{}", "<html>"} {
		assert.Nil(t, decodeContainers([]byte(data)), data)
	}
}
