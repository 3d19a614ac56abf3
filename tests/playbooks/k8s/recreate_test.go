package k8s_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestRecreateOnImmutable(t *testing.T) {
	h := harness.New(t)
	h.Apply(job("migrate", "echo one"))
	h.WriteFile("job.yml", job("migrate", "echo two"))
	res := play(h, `
		- {name: "fails: without the option", kubego.core.k8s: {src: job.yml}}
		- {name: "converges: job", kubego.core.k8s: {src: job.yml, recreate_on_immutable: true}}
		- {name: "fails: unchanged under force", kubego.core.k8s: {src: job.yml, force: true, recreate_on_immutable: true}}
	`)
	assert.Regexp(t, "^Failed to patch object: .{0,200}spec.template cannot change in place: set recreate_on_immutable", res.Task("without the option").Msg())
	assert.Contains(t, res.Task("unchanged under force").Msg(), "use apply in place of force")
	assert.Equal(t, "recreate", res.Task("job").Get("method"))
	assert.Contains(t, res.Task("job").Check.Map("diff.after").JSON(), "echo two")
	assert.Contains(t, h.Get("job", "migrate").JSON(), "echo two")
	for _, request := range harness.Writes(res.Task("job").Requests()) {
		if request.Verb == "delete" {
			assert.NotEmpty(t, request.Body.Get("preconditions.uid"))
		}
	}
}

func TestMistakenDefinitionRecreatesNothing(t *testing.T) {
	h := harness.New(t)
	h.Apply(workload("Deployment", "web", "replicas: 0,", "image: nginx") + "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: frozen}, immutable: true, data: {a: '1'}}")
	uid := h.Get("deployment", "web").Get("metadata.uid")
	const frozen, web = "kind: ConfigMap, name: frozen, recreate_on_immutable: true, ", "kind: Deployment, name: web, recreate_on_immutable: true, "
	converges(t, h, frozen+"apply: true, definition: {immutable: true, data: {a: '2'}}")
	assertRefusals(t, h, map[string]string{
		frozen + "definition: {immutable: true, data: {a: '3'}, dtaa: {b: '3'}}": "dtaa",
		web + "definition: {spec: {replicas: -1}}":                               "spec.replicas",
		web + "definition: {spec: {selector: {matchLabels: {app: wbe}}, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: nginx}]}}}}": "was not recreated",
	})
	assert.Equal(t, "2", h.Get("configmap", "frozen").Get("data.a"))
	assert.Equal(t, uid, h.Get("deployment", "web").Get("metadata.uid"))
}

func TestClaimIsNeverRecreated(t *testing.T) {
	h := harness.New(t)
	const spec = "spec: {accessModes: [%s], resources: {requests: {storage: 1Mi}}}"
	h.Apply(fmt.Sprintf("{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, "+spec+"}", "ReadWriteOnce"))
	refused := fails(t, h, fmt.Sprintf("kind: pvc, name: data, recreate_on_immutable: true, definition: {"+spec+"}", "ReadWriteMany"))
	assert.Contains(t, refused.Msg(), "never deletes a PersistentVolumeClaim")
	assert.False(t, h.Get("pvc", "data").Has("metadata.deletionTimestamp"))
}

const database = `
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  selector: {matchLabels: {app: %s}}
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}
  template: {metadata: {labels: {app: %[1]s}}, spec: {containers: [{name: app, image: nginx}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}}]`

func TestRecreatedStatefulSetKeepsItsClaims(t *testing.T) {
	h := harness.New(t)
	h.Apply(fmt.Sprintf(database, "old"))
	h.Kubectl("wait", "--for=create", "pod/db-0", "--timeout=2m")
	h.Kubectl("wait", "pvc/data-db-0", "--for=jsonpath={.metadata.ownerReferences[0].kind}=StatefulSet", "--timeout=2m")
	claim := h.Get("pvc", "data-db-0").Get("metadata.uid")
	h.WriteFile("db.yml", fmt.Sprintf(database, "new"))
	h.Vars["limited"] = h.ServiceAccountKubeconfig(`[{apiGroups: [apps], resources: [statefulsets], verbs: ["*"]}]`)
	res := play(h, `
		- {name: "fails: no right to its pods", kubego.core.k8s: {src: db.yml, recreate_on_immutable: true, kubeconfig: "{{ limited }}"}}
		- {name: "converges: recreate", kubego.core.k8s: {src: db.yml, recreate_on_immutable: true}}
	`)
	assert.Contains(t, res.Task("no right to its pods").Msg(), "was not recreated, because its claims can be kept only if")
	// By then the garbage collector has dealt with the old set, and the new one has its own pod.
	h.Kubectl("wait", "--for=create", "pod/db-0", "--timeout=2m")
	assert.Equal(t, "new", h.Get("pod", "db-0").Get("metadata.labels.app"))
	assert.Equal(t, claim, h.Get("pvc", "data-db-0").Get("metadata.uid"))
	assert.False(t, h.Get("pvc", "data-db-0").Has("metadata.deletionTimestamp"))
}

func TestOwnerOfAClaimIsNotRecreated(t *testing.T) {
	h := harness.New(t)
	ownedBy := func(name string) string {
		return fmt.Sprintf("ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: %s, uid: %s}]", name, h.Get("configmap", name).Get("metadata.uid"))
	}
	h.Apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: top}, immutable: true}")
	h.Apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: middle, " + ownedBy("top") + "}}")
	h.Apply("{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, " + ownedBy("middle") + "}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}}")
	before := h.Get("configmap", "top").Get("metadata.uid")
	task := fails(t, h, "kind: ConfigMap, name: top, recreate_on_immutable: true, definition: {data: {a: '2'}}")
	assert.Contains(t, task.Msg(), "/data would be deleted with it")
	assert.Equal(t, before, h.Get("configmap", "top").Get("metadata.uid"))
	assert.Nil(t, h.Get("persistentvolumeclaim", "data").Get("metadata.deletionTimestamp"))
}

func TestPodChangeThatHasASubresourceIsNotAdvisedToRecreate(t *testing.T) {
	h := harness.New(t)
	h.Apply("{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {schedulerName: none, containers: [{name: app, image: pause, resources: {requests: {cpu: 1}}}]}}")
	for spec, want := range map[string]string{
		"containers: [{name: app, resources: {requests: {cpu: 2}}}]":                    "subresource: resize",
		"ephemeralContainers: [{name: debug, image: busybox}]":                          "subresource: ephemeralcontainers",
		"containers: [{name: app, command: [ls], resources: {requests: {cpu: 1000m}}}]": "set recreate_on_immutable",
	} {
		message := fails(t, h, "kind: Pod, name: p, definition: {spec: {"+spec+"}}").Msg()
		assert.Contains(t, message, want)
		assert.Equal(t, strings.Contains(want, "recreate"), strings.Contains(message, "recreate_on_immutable"), message)
	}
}

func TestOneOfRacingTasksReportsTheRecreation(t *testing.T) {
	h := harness.New(t)
	h.Apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: frozen}, immutable: true}")
	var forks []*harness.ModuleProcess
	for range 20 {
		forks = append(forks, h.StartModule("k8s", map[string]any{
			"kind": "ConfigMap", "name": "frozen", "namespace": h.Namespace, "recreate_on_immutable": true, "definition": "{immutable: true, data: {a: '2'}}",
		}))
	}
	var changes []string
	for _, fork := range forks {
		result := fork.Result()
		assert.False(t, result.Failed(), result.Msg())
		if result.Changed() {
			changes = append(changes, result.Text("method"))
		}
	}
	// Another fork may create it before the one that deleted it does.
	slices.Sort(changes)
	assert.Contains(t, [][]string{{"recreate"}, {"create", "recreate"}}, changes)
}
