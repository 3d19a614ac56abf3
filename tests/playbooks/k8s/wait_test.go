package k8s_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

func TestWaitForJobsAndPods(t *testing.T) {
	h := harness.New(t)
	h.NeedPods()
	h.WriteFile("bad.yml", job("bad", "exit 7"))
	h.WriteFile("good.yml", job("good", "true"))
	res := play(h, `
		- {name: "fails: job", kubego.core.k8s: {src: bad.yml, wait: true, wait_timeout: 600}}
		- {name: "fails: complete", kubego.core.k8s_info: {kind: Job, name: bad, wait: true, wait_timeout: 600, wait_condition: {type: Complete}}}
		- {name: failure asked for, kubego.core.k8s: {src: bad.yml, wait: true, wait_condition: {type: Failed, status: true, reason: BackoffLimitExceeded}}}
		- {name: "fails: pod", kubego.core.k8s_info: {kind: Pod, label_selectors: [job-name=bad], wait: true, wait_timeout: 600}}
		- {name: "converges: good", kubego.core.k8s: {src: good.yml, wait: true}}
		- {name: completed pod, kubego.core.k8s_info: {kind: Pod, label_selectors: [job-name=good], wait: true}}
	`)
	for _, name := range []string{"job", "complete", "pod"} {
		assert.Contains(t, res.Task(name).Msg(), "container app (image busybox): Error, exit code 7", name)
		assert.Equal(t, 7, res.Task(name).Get("diagnostics.0.pods.0.exit_code"), name)
	}
	assert.True(t, res.Task("job").Changed())
	assert.Equal(t, "Job", res.Task("job").Get("result.kind"))
	assert.Equal(t, 1, res.Task("good").Get("result.status.succeeded"))
	assert.IsType(t, 0, res.Task("good").Get("duration"))
	assert.Contains(t, verbs(res.Task("good").Requests(), "jobs"), "watch")
}

func TestWaitForStatefulAndDaemonSets(t *testing.T) {
	h := harness.New(t)
	// Other tests make Nodes that have no kubelet.
	agent := strings.Replace(workload("DaemonSet", "agent", "", "image: pause"), "containers:", "nodeSelector: {kubernetes.io/hostname: "+h.NeedPods()+"}, containers:", 1)
	h.WriteFile("first.yml", workload("StatefulSet", "db", "replicas: 2, podManagementPolicy: Parallel,", "image: redis")+agent)
	h.WriteFile("partition.yml", workload("StatefulSet", "db", "updateStrategy: {rollingUpdate: {partition: 1}},", "image: nginx"))
	h.WriteFile("on-delete.yml", workload("StatefulSet", "db", "updateStrategy: {type: OnDelete, rollingUpdate: null},", "image: python"))
	res := play(h, `
		- {name: first, kubego.core.k8s: {src: first.yml, wait: true, wait_strategy: all}}
		- {name: partition, kubego.core.k8s: {src: partition.yml, wait: true}}
		- {name: on delete, kubego.core.k8s: {src: on-delete.yml, wait: true}}
		- {name: images, kubego.core.k8s_info: {kind: Pod, label_selectors: [app=db]}}
		- {name: zero, kubego.core.k8s: {kind: sts, name: db, wait: true, definition: {spec: {replicas: 0}}}}
	`)
	assert.Equal(t, 2, res.Task("first").Get("result.results.0.result.status.readyReplicas"))
	assert.Equal(t, 1, res.Task("first").Get("result.results.1.result.status.numberAvailable"))
	assert.Equal(t, []any{"redis", "nginx"}, res.Task("images").Get("resources.*.spec.containers.0.image"))
	assert.Equal(t, 0, res.Task("zero").Get("result.status.replicas"))
}

func TestTimeoutsExplain(t *testing.T) {
	h := harness.New(t)
	h.NeedPods()
	h.WriteFile("old.yml", workload("Deployment", "web", "", "image: 'nginx:111111'"))
	h.WriteFile("new.yml", workload("Deployment", "web", "strategy: {rollingUpdate: {maxSurge: 1}},", "image: 'nginx:222222'"))
	h.Apply(workload("Deployment", "huge", "replicas: 30,", "image: nginx, resources: {requests: {cpu: 1000}}") + `---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}}
---
{apiVersion: v1, kind: Pod, metadata: {name: db}, spec: {containers: [{name: app, image: redis}], volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]}}`)
	res := play(h, `
		- {name: old, kubego.core.k8s: {src: old.yml}}
		- {name: old pod, kubego.core.k8s_info: {kind: Pod, label_selectors: [app=web], wait_for: [{jsonpath: .metadata.name}]}}
		- {name: new, kubego.core.k8s: {src: new.yml}}
		- name: both revisions
		  kubego.core.k8s_info: {kind: Deployment, name: web, wait_for: [{jsonpath: .status.replicas, equals: 2}]}
		- name: pulls have failed
		  kubego.core.k8s_info: {kind: Pod, label_selectors: [app=web], wait_for: [{jsonpath: "status.containerStatuses[*].state.waiting.reason", matches: Pull}]}
		- name: all are there
		  kubego.core.k8s_info: {kind: Deployment, name: huge, wait_for: [{jsonpath: "{.status.replicas}", equals: 30}]}
		- name: none fits
		  kubego.core.k8s_info: {kind: Pod, label_selectors: [app!=web], wait: true, wait_condition: {type: PodScheduled, status: false}}
		- {name: "fails: image", kubego.core.k8s: {src: new.yml, wait: true, wait_timeout: 1}}
		- {name: "fails: scheduling", kubego.core.k8s_info: {kind: Deployment, name: huge, wait: true, wait_timeout: 0}}
		- {name: "fails: many", kubego.core.k8s_info: {kind: Pod, label_selectors: [app=huge], wait: true, wait_timeout: 0}}
		- {name: "fails: claim", kubego.core.k8s: {kind: Pod, name: db, wait: true, wait_timeout: 0}}
		- {name: paused, kubego.core.k8s: {kind: Deployment, name: web, wait: true, definition: {spec: {paused: true}}}}
		- name: paused by its condition
		  kubego.core.k8s_info: {kind: Deployment, name: web, wait: true, wait_condition: {type: Progressing, status: Unknown, reason: DeploymentPaused}}
	`)
	image := res.Task("image")
	assert.Regexp(t, `(?s)^"Deployment" "web": Timed out waiting on resource.*pod web-\S+: container app \(image nginx:222222\): \w*Pull.*not found`, image.Msg())
	assert.NotContains(t, image.Msg(), "111111")
	assert.Equal(t, "web", image.Get("result.metadata.name"))
	assert.False(t, image.Changed())
	assert.Regexp(t, "(?s)0 of 30 replicas available.*and 29 more: Unschedulable: .*Insufficient cpu", res.Task("scheduling").Msg())
	many := res.Task("many")
	assert.Contains(t, many.Msg(), "Failed to gather information about Pod(s)")
	assert.LessOrEqual(t, strings.Count(many.Msg(), "\n"), 10)
	assert.Len(t, many.List("diagnostics"), 30)
	assert.Contains(t, res.Task("claim").Msg(), "unbound claims: data")
}

// withWidgets installs the CRD, and returns what gives a widget with a Ready condition.
func withWidgets(h *harness.H) func(name, ready string) string {
	h.Apply(widgets(h))
	h.AwaitCRD(widgetResource(h))
	return func(name, ready string) string {
		return fmt.Sprintf("---\n{apiVersion: %s, kind: Widget, metadata: {name: %s}, spec: {enabled: true}, status: {conditions: [{type: Ready, status: '%s'}]}}\n", widgetVersion(h), name, ready)
	}
}

func TestWaitForConditionsAndFields(t *testing.T) {
	h := harness.New(t)
	widget := withWidgets(h)
	h.WriteFile("five.yml", widget("a", "True")+widget("b", "False")+widget("c", "True")+widget("d", "False")+widget("e", "True"))
	h.WriteFile("two-kinds.yml", widget("b", "False")+"---\n{kind: Service, metadata: {name: front}, spec: {type: LoadBalancer, ports: [{port: 80}]}}\n"+configMap("other"))
	h.Vars["version"] = widgetVersion(h)
	res := play(h, `
		- {name: by default they need only exist, kubego.core.k8s: {src: five.yml, wait: true}}
		- {name: "fails: two of five", kubego.core.k8s_info: {api_version: "{{ version }}", kind: Widget, wait: true, wait_timeout: 1, wait_condition: {type: Ready}}}
		- name: one kind
		  kubego.core.k8s: {src: two-kinds.yml, wait_for: [{kind: Widget, jsonpath: .spec.enabled, equals: true}, {kind: Service, jsonpath: .spec.clusterIP}]}
		- name: "fails: field"
		  kubego.core.k8s: {src: five.yml, wait_timeout: 0, wait_for: [{jsonpath: '.status.conditions[?(@.type=="Ready")].status', matches: ^T}]}
		- {name: misspelt kind, kubego.core.k8s: {src: five.yml, wait_for: [{kind: Wigdet, jsonpath: .spec.none}]}}
		- {name: "fails: path", kubego.core.k8s: {kind: ConfigMap, name: unwritten, wait_for: [{jsonpath: ".a[?("}]}}
	`)
	assert.Equal(t, []any{"b", "d"}, res.Task("two of five").Get("diagnostics.*.name"))
	assert.Regexp(t, "(?s)/b: condition Ready is False.*/d: condition Ready is False", res.Task("two of five").Msg())
	assert.Contains(t, res.Task("field").Msg(), `is "False", and the wait is for a match of ^T`)
	assert.Contains(t, warnings(res.Task("misspelt kind")), "no object is of kind Wigdet")
	assert.Contains(t, res.Task("path").Msg(), "is not a JSONPath")
	assert.Nil(t, h.Get("configmap", "unwritten"))
}

func TestWaitStrategyAllNamesEachUnreadyObject(t *testing.T) {
	h := harness.New(t)
	h.WriteFile("never.yml", withWidgets(h)("b", "False")+`---
{kind: Service, metadata: {name: front}, spec: {type: LoadBalancer, ports: [{port: 80}]}}
---
{kind: Ingress, metadata: {name: front}, spec: {defaultBackend: {service: {name: front, port: {number: 80}}}}}
---
{kind: PersistentVolumeClaim, metadata: {name: unbound}, spec: {storageClassName: none, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}}`)
	const all = "src: never.yml, wait: true, wait_strategy: all, "
	assert.Equal(t, []any{"Widget", "Service", "Ingress", "PersistentVolumeClaim"}, fails(t, h, all+"wait_timeout: 1").Get("diagnostics.*.kind"))
	passedOver := succeeds(t, h, all+"wait_timeout: 0, continue_on_error: true")
	assert.Contains(t, passedOver.Text("result.results.1.error.msg"), "no load balancer address")
	assert.Regexp(t, "(?s)Going on after a failure.*no load balancer address", warnings(passedOver))
}

func TestWaitStrategyAllAwaitsWhatControllersAdd(t *testing.T) {
	h := harness.New(t)
	h.WriteFile("soon.yml", withWidgets(h)("a", "True")+fmt.Sprintf(`---
{kind: PersistentVolumeClaim, metadata: {name: bound}, spec: {volumeName: %s, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}}
---
{kind: Secret, type: kubernetes.io/service-account-token, metadata: {name: token, annotations: {kubernetes.io/service-account.name: default}}}
---
{kind: Namespace, metadata: {name: %[1]s-new}}
`, h.Namespace))
	h.Apply(fmt.Sprintf(`{apiVersion: v1, kind: PersistentVolume, metadata: {name: %s},
  spec: {capacity: {storage: 1Mi}, accessModes: [ReadWriteOnce], hostPath: {path: /nonexistent}, claimRef: {namespace: %[1]s, name: bound}}}`, h.Namespace))
	soon := succeeds(t, h, "src: soon.yml, wait: true, wait_strategy: all")
	assert.NotNil(t, h.Get("serviceaccount", "default", "--namespace", h.Namespace+"-new"))
	assert.Equal(t, "Bound", soon.Get("result.results.1.result.status.phase"))
	assert.NotEmpty(t, soon.Get("result.results.2.result.data.token"))
}

func TestNewCustomResourceGetsTimeToShowAStatus(t *testing.T) {
	h := harness.New(t)
	h.Apply(strings.Replace(widgets(h), "served: true,", "served: true, subresources: {status: {}},", 1))
	h.AwaitCRD(widgetResource(h))
	// The proxy plays the operator, which answers only once the wait has begun.
	var watches atomic.Int32
	kubeconfig := h.FaultProxy(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if r.URL.Query().Has("watch") {
			status := map[bool]string{true: "False", false: "True"}[watches.Add(1) == 1]
			_, _ = h.TryKubectl("", "patch", widgetResource(h), "w", "--subresource=status", "--type=merge",
				"-p", `{"status": {"conditions": [{"type": "Ready", "status": "`+status+`"}]}}`)
		}
		pass.ServeHTTP(w, r)
	})
	result := h.Module("k8s", map[string]any{
		"kubeconfig": kubeconfig, "namespace": h.Namespace, "api_version": widgetVersion(h), "kind": "Widget", "name": "w", "wait": true, "wait_strategy": "all",
	})
	assert.Equal(t, "True", result.Get("result.status.conditions.0.status"), result.Msg())
}

func waitForFlag(h *harness.H, module, kubeconfig string) *harness.ModuleProcess {
	return h.StartModule(module, map[string]any{
		"kubeconfig": kubeconfig, "namespace": h.Namespace, "kind": "ConfigMap", "name": "flag", "wait_sleep": 1,
		"wait_for": []any{map[string]any{"jsonpath": ".data.done"}},
	})
}

func untilAsked(t *testing.T, h *harness.H, verb string, times int) {
	require.Eventually(t, func() bool {
		return strings.Count(strings.Join(verbs(h.Requests(), "configmaps"), " "), verb) >= times
	}, time.Minute, 50*time.Millisecond)
}

func TestWaitIsCutShort(t *testing.T) {
	h := harness.New(t)
	interrupted := waitForFlag(h, "k8s", h.Kubeconfig)
	untilAsked(t, h, "watch", 1)
	interrupted.Signal(syscall.SIGTERM)
	result := interrupted.Result()
	assert.True(t, result.Failed())
	assert.True(t, result.Changed())
	assert.Contains(t, result.Msg(), "interrupted")

	writer, reader := waitForFlag(h, "k8s", h.Kubeconfig), waitForFlag(h, "k8s_info", h.Kubeconfig)
	untilAsked(t, h, "watch", 3)
	h.Kubectl("delete", "configmap", "flag")
	assert.Contains(t, writer.Result().Msg(), "it was deleted during the wait")
	assert.Contains(t, reader.Result().Msg(), "it was deleted during the wait")
}

func TestWaitWithoutTheRightToWatch(t *testing.T) {
	h := harness.New(t)
	lister := waitForFlag(h, "k8s_info", h.ServiceAccountKubeconfig(`[{apiGroups: [""], resources: [configmaps], verbs: [list]}]`))
	getter := waitForFlag(h, "k8s", h.ServiceAccountKubeconfig(`[{apiGroups: [""], resources: [configmaps], verbs: [get, create]}]`))
	untilAsked(t, h, "get", 3)
	h.Kubectl("patch", "configmap", "flag", "-p", `{"data": {"done": "yes"}}`)
	assert.Equal(t, "yes", lister.Result().Get("resources.0.data.done"))
	assert.Equal(t, "yes", getter.Result().Get("result.data.done"))
}

func TestWatchSurvivesFaults(t *testing.T) {
	h := harness.New(t)
	var watches atomic.Int32
	waiting := waitForFlag(h, "k8s", h.FaultProxy(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if r.URL.Query().Has("watch") {
			switch watches.Add(1) {
			case 1:
				w.(http.Flusher).Flush()
				harness.Drop()
			case 2:
				harness.Answer(w, http.StatusGone)
				return
			case 3:
				fmt.Fprint(w, `{"type": "ERROR", "object": {"kind": "Status", "code": 410, "reason": "Expired"}}`)
				return
			}
		}
		pass.ServeHTTP(w, r)
	}))
	untilAsked(t, h, "watch", 1)
	h.Kubectl("patch", "configmap", "flag", "-p", `{"data": {"done": "yes"}}`)
	assert.Equal(t, "yes", waiting.Result().Get("result.data.done"))
}

func TestGenerationIsIgnoredWithoutAStatusSubresource(t *testing.T) {
	h := harness.New(t)
	h.Apply(widgets(h))
	h.AwaitCRD(widgetResource(h))
	widget := fmt.Sprintf("{apiVersion: %s, kind: Widget, metadata: {name: w}, spec: {size: 1}}", widgetVersion(h))
	h.WriteFile("chart/Chart.yaml", "{apiVersion: v2, name: app, version: 1.0.0}")
	h.WriteFile("chart/templates/widget.yaml", widget)
	h.Vars["widget"], h.Vars["version"] = widget, widgetVersion(h)
	play(h, `
		- {name: install, kubego.core.helm: &release {name: app, namespace: "{{ ns }}", chart_ref: ./chart}}
		- name: its controller reports
		  kubego.core.k8s:
		    {api_version: "{{ version }}", kind: Widget, name: w, definition: {status: {observedGeneration: 1, phase: Up, conditions: [{type: Ready, status: "True"}]}}}
		- {name: condition, kubego.core.k8s_info: {api_version: "{{ version }}", kind: Widget, wait: true, wait_timeout: 0, wait_condition: {type: Ready}}}
		- {name: field, kubego.core.k8s: {definition: "{{ widget }}", wait_timeout: 0, wait_for: [{jsonpath: .status.phase, equals: Up}]}}
		- {name: all, kubego.core.k8s: {definition: "{{ widget }}", wait: true, wait_timeout: 0, wait_strategy: all}}
		- {name: helm, kubego.core.helm: {<<: *release, values: {a: 1}, wait: true, wait_timeout: 20s, wait_strategy: all}}
	`)
}

func TestGenerationAsText(t *testing.T) {
	h := harness.New(t)
	h.Apply(strings.Replace(widgets(h), "served: true,", "served: true, subresources: {status: {}},", 1))
	h.AwaitCRD(widgetResource(h))
	h.Apply(fmt.Sprintf("{apiVersion: %s, kind: Widget, metadata: {name: w}}", widgetVersion(h)))
	h.Kubectl("patch", widgetResource(h), "w", "--subresource=status", "--type=merge", "-p", `status: {observedGeneration: "1"}`)
	h.Vars["version"] = widgetVersion(h)
	res := play(h, `
		- {name: seen, kubego.core.k8s: &w {api_version: "{{ version }}", kind: Widget, name: w, wait: true, wait_timeout: 0, wait_strategy: all}}
		- {name: "fails: not seen", kubego.core.k8s: {<<: *w, definition: {spec: {size: 2}}}}
	`)
	assert.Contains(t, res.Task("not seen").Msg(), "latest observed generation is 1")
}
