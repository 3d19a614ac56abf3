package kubeadapter

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/module_utils/helm/internal/manifests"
	"kubego/module_utils/wait"
)

func TestReadiness(t *testing.T) {
	const (
		deployment = "apiVersion: apps/v1\nkind: Deployment\nspec: {replicas: 4, strategy: {rollingUpdate: {maxUnavailable: 25%}}}\n"
		daemons    = "apiVersion: apps/v1\nkind: DaemonSet\nspec: {updateStrategy: {rollingUpdate: {maxUnavailable: 1}}}\n"
		balancer   = "apiVersion: v1\nkind: Service\n"
	)
	for manifest, want := range map[string]wait.State{
		deployment + "status: {replicas: 4, updatedReplicas: 4, readyReplicas: 3}":                            wait.Ready,
		deployment + "status: {replicas: 4, updatedReplicas: 4, readyReplicas: 2}":                            wait.Pending,
		deployment + "status: {replicas: 5, updatedReplicas: 4, readyReplicas: 4}":                            wait.Pending,
		deployment + "metadata: {generation: 2}\nstatus: {replicas: 4, updatedReplicas: 4, readyReplicas: 4}": wait.Pending,
		daemons + "status: {desiredNumberScheduled: 3, updatedNumberScheduled: 3, numberReady: 2}":            wait.Ready,
		daemons + "status: {desiredNumberScheduled: 1, updatedNumberScheduled: 1, numberReady: 0}":            wait.Pending,
		daemons + "status: {desiredNumberScheduled: 0}":                                                       wait.Ready,
		"apiVersion: apps/v1\nkind: StatefulSet\nspec: {replicas: 1, updateStrategy: {type: OnDelete}}":       wait.Ready,
		"apiVersion: apps/v1\nkind: StatefulSet\nspec: {replicas: 1}":                                         wait.Pending,
		balancer + "spec: {type: LoadBalancer}":                                                               wait.Pending,
		balancer + "spec: {type: LoadBalancer, externalIPs: [192.0.2.1]}":                                     wait.Ready,
		"apiVersion: networking.k8s.io/v1\nkind: Ingress":                                                     wait.Ready,
		"apiVersion: v1\nkind: PersistentVolumeClaim\nstatus: {phase: Pending}":                               wait.Pending,
		"apiVersion: v1\nkind: Pod\nstatus: {phase: Failed}":                                                  wait.Failed,
	} {
		objects, err := manifests.Parse(manifest)
		require.NoError(t, err)
		assert.Equal(t, want, Readiness(false)(objects[0]).State, manifest)
	}
}
