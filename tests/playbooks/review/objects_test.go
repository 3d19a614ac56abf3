package review_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

const existing = `
	{apiVersion: v1, kind: List, items: [
	  {apiVersion: v1, kind: ConfigMap, metadata: {name: value}, data: {a: old}},
	  {apiVersion: v1, kind: ConfigMap, metadata: {name: edited}, data: {a: old}},
	  {apiVersion: v1, kind: ConfigMap, metadata: {name: shared}, data: {a: old}},
	  {apiVersion: v1, kind: ConfigMap, metadata: {name: frozen}, immutable: true, data: {a: old}},
	  {apiVersion: v1, kind: ConfigMap, metadata: {name: doomed, labels: {doomed: "yes"}}},
	  {apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: hunter-one}},
	  {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 0, selector: {matchLabels: {app: web}},
	    template: {metadata: {labels: {app: web}}, spec: {schedulerName: none, containers: [{name: main, image: nginx}]}}}}]}`

func TestWritesThatThePlanLacksAreRefused(t *testing.T) {
	h := harness.New(t)
	h.Apply(existing)
	h.Env["KUBEGO_PLAN_KEY"] = key
	s := newSite(t, h, `
		- name: create
		  kubego.core.k8s:
		    definition:
		      apiVersion: v1
		      kind: PodTemplate
		      metadata: {name: new}
		      template: {spec: {containers: [{name: main, image: "nginx:{{ '1.26' if mutated else '1.25' }}", env: [{name: TOKEN, value: hunter-env}]}]}}
		- name: value
		  kubego.core.k8s: {kind: ConfigMap, name: value, apply: true, definition: {data: {a: "{{ 'other' if mutated else 'new' }}"}}}
		- name: edited
		  kubego.core.k8s: {kind: ConfigMap, name: edited, definition: {data: {a: new}}}
		- name: secret
		  kubego.core.k8s_secret: {namespace: "{{ ns }}", name: login, data: {password: "{{ 'hunter-three' if mutated else 'hunter-two' }}"}}
		- name: recreate
		  kubego.core.k8s: {kind: ConfigMap, name: frozen, recreate_on_immutable: true, definition: {data: {a: "{{ 'other' if mutated else 'new' }}"}}}
		- name: selector
		  kubego.core.k8s: {kind: ConfigMap, state: absent, label_selectors: [doomed]}
		- name: scale
		  kubego.core.k8s_scale: {kind: Deployment, namespace: "{{ ns }}", name: web, replicas: "{{ 2 if mutated else 1 }}", wait: false}
		- name: carries on
		  kubego.core.k8s: {kind: ConfigMap, name: "{{ 'other' if mutated else 'planned' }}", continue_on_error: true}
		- name: shared
		  kubego.core.k8s: {kind: ConfigMap, name: shared, apply: true, server_side_apply: {field_manager: a, force_conflicts: true}, definition: {data: {a: new}}}
		- name: token
		  kubego.core.k8s_token: {namespace: "{{ ns }}", name: default}
		  when: mutated
		- name: rescue
		  kubego.core.k8s: {kind: ConfigMap, name: rescued}
		  when: mutated
		- name: exempt
		  kubego.core.k8s: {kind: ConfigMap, name: exempt}
		  vars: {kubego_plan_exempt: true}
		  when: mutated`)
	s.preview()
	assert.NotContains(t, h.ReadFile(s.file), "hunter")
	assert.Contains(t, h.ReadFile(s.file), "nginx:1.25")
	h.Kubectl("patch", "configmap", "edited", "-p", `{"data": {"a": "by hand"}}`)
	h.Kubectl("patch", "configmap", "shared", "-p", `{"data": {"b": "by hand"}, "metadata": {"labels": {"by": "hand"}}}`)
	h.Apply(`{apiVersion: v1, kind: ConfigMap, metadata: {name: another, labels: {doomed: "yes"}}}`)

	ended := s.apply(mutated...)
	s.refused(ended, map[string]string{
		"create":     `template.spec.containers[name=main].image: planned "nginx:1.25", actual "nginx:1.26"`,
		"value":      `data.a: planned "old" -> "new", actual "old" -> "other"`,
		"edited":     `actual "by hand" -> "new" (it has been edited since the review)`,
		"secret":     `data.password: planned ******** -> ********, actual ******** -> ********`,
		"recreate":   `create ConfigMap ` + h.Namespace + `/frozen in this way`,
		"selector":   `delete ConfigMap ` + h.Namespace + `/another (planned: nothing; actual: delete)`,
		"scale":      `spec.replicas: planned`,
		"carries on": `create ConfigMap ` + h.Namespace + `/other`,
		"rescue":     `kubego_plan_exempt: true`,
	})
	assert.NotContains(t, ended.Task("secret").Msg(), "hunter")
	for _, name := range []string{"shared", "token", "exempt"} {
		assert.False(t, ended.Task(name).Failed(), ended.Task(name).Msg())
	}
	assert.Equal(t, harness.Object{"a": "new", "b": "by hand"}, h.Get("configmap", "shared").Map("data"))
	assert.Contains(t, summaryOf(ended), "change ConfigMap "+h.Namespace+"/value\n")
	assert.Contains(t, summaryOf(ended), "the task 'exempt' on localhost: create ConfigMap "+h.Namespace+"/exempt\n")
	assert.NotContains(t, summaryOf(ended), "/shared")

	h.Kubectl("patch", "configmap", "edited", "-p", `{"data": {"a": "old"}}`)
	h.Kubectl("delete", "configmap", "another")
	ended = s.allPassed(s.apply())
	assert.Regexp(t, `Planned and not done:\n  change ConfigMap \S+/shared\n\n`, summaryOf(ended))
	var objectRequests []string
	for _, name := range []string{"create", "value", "selector", "shared"} {
		for _, request := range ended.Task(name).Requests() {
			if request.ObjectRef.Resource != "" {
				objectRequests = append(objectRequests, name+" "+request.Verb)
			}
		}
	}
	assert.Equal(t, []string{
		"create get", "create create", "value get", "value patch", "value patch", "selector list", "selector delete", "shared get", "shared patch",
	}, objectRequests, "only a change costs a request more")
}

func TestWhatIsOnlyKnownWhenItRunsMayDiffer(t *testing.T) {
	h := harness.New(t)
	h.Apply(existing)
	h.Env["KUBEGO_PLAN_KEY"] = key
	s := newSite(t, h, `
		- kubego.core.k8s_secret: {namespace: "{{ ns }}", name: db, generate: [password]}
		- kubego.core.k8s_info: {kind: Secret, namespace: "{{ ns }}", name: db}
		  register: db
		- name: made from it
		  kubego.core.k8s_secret:
		    namespace: "{{ ns }}"
		    name: url
		    data: {url: "postgres://app:{{ db.resources[0].data.password | b64decode }}@{{ 'elsewhere' if mutated else 'db' }}/shop"}
		- kubego.core.k8s: {definition: {apiVersion: v1, kind: ConfigMap, metadata: {generateName: made-}}}
		  register: made
		- kubego.core.k8s_service: {namespace: "{{ ns }}", name: web, type: NodePort, ports: [{port: 80}]}
		  register: service
		- name: assigned
		  kubego.core.k8s:
		    kind: ConfigMap
		    name: "{{ made.result.metadata.name }}"
		    definition: {data: {address: "{{ service.result.spec.clusterIP }}", owner: "{{ service.result.metadata.uid }}"}}
		- kubego.core.k8s_rollout: {kind: Deployment, namespace: "{{ ns }}", name: web, state: restarted}
		- kubego.core.k8s_job:
		    namespace: "{{ ns }}"
		    name: once
		    definition: {spec: {completions: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: busybox}]}}}}
		- name: marked
		  kubego.core.k8s: {kind: ConfigMap, name: value, definition: {data: {at: "{{ now() }}", a: "{{ 'other' if mutated else 'new' }}"}}}
		  vars: {kubego_plan_unknown: [data.at]}`)
	printed := s.preview().Stdout
	for _, line := range []string{"Secret " + h.Namespace + "/db: data.password", "/url: data.url", "/value: data.at", "restartedAt]", ": its name"} {
		assert.Regexp(t, `Known only when it runs: .*\Q`+line+`\E`, printed)
	}
	ended := s.apply(mutated...)
	s.refused(ended, map[string]string{"made from it": "data.url", "marked": "kubego_plan_unknown"})
	assert.Regexp(t, `Planned and not done:\n  change ConfigMap \S+/value\n  create Secret \S+/url\n\n`, summaryOf(ended))
	h.Kubectl("delete", "service", "web")
	s.allPassed(s.apply())
}

func TestAPlanThatNoServerValidatedHoldsItsRun(t *testing.T) {
	for _, readOnly := range []string{"false", "true"} {
		t.Run("read only "+readOnly, func(t *testing.T) {
			h := harness.New(t)
			h.Apply(existing)
			h.Env["KUBEGO_PLAN_KEY"] = key
			s := newSite(t, h, `
		- kubego.core.k8s: {kind: Namespace, name: "{{ ns }}-new"}
		- kubego.core.k8s:
		    namespace: "{{ ns }}-new"
		    apply: true
		    definition:
		    - {apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: hunter}}
		    - {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: NodePort, ports: [{port: 80}]}}
		    - apiVersion: apps/v1
		      kind: Deployment
		      metadata: {name: web}
		      spec:
		        selector: {matchLabels: {app: web}}
		        template:
		          metadata: {labels: {app: web}}
		          spec: {schedulerName: none, containers: [{name: main, image: nginx, resources: {requests: {cpu: 0.5}}}]}
		- kubego.core.k8s: {kind: ServiceAccount, namespace: "{{ ns }}-new", name: default, definition: {imagePullSecrets: [{name: login}]}}
		- kubego.core.k8s: {kind: Service, namespace: "{{ ns }}-new", name: web, definition: {spec: {type: ClusterIP}}}
		- name: patch
		  tags: patch
		  kubego.core.k8s:
		    api_version: apps/v1
		    kind: Deployment
		    namespace: "{{ item }}"
		    name: web
		    definition:
		      spec:
		        replicas: 0
		        strategy: {type: Recreate}
		        template: {spec: {containers: [{name: main, ports: [{containerPort: "{{ 81 if mutated else 80 }}"}], resources: {requests: {cpu: 0.25}}}]}}
		  loop: ["{{ ns }}", "{{ ns }}-new"]
		- kubego.core.k8s: {kind: ConfigMap, name: shared, apply: true, server_side_apply: {field_manager: a}, definition: {data: {a: old}}}
		- kubego.core.k8s: {kind: ConfigMap, name: value, apply: true, server_side_apply: {field_manager: a, adopt: true}, definition: {data: {b: new}}}
		- kubego.core.helm: {name: app, namespace: "{{ ns }}-chart", create_namespace: true, chart_ref: "{{ chart }}"}`)
			s.preview("-e", "kubego_read_only="+readOnly)
			s.refused(s.apply(append(mutated, "--tags", "patch", "--check")...), map[string]string{"patch": "One or more items failed"})
			s.allPassed(s.apply())
			assert.Equal(t, []string{"250m"}, h.Get("deployment", "web").Strings("spec.template.spec.containers.*.resources.requests.cpu"))
		})
	}
}
