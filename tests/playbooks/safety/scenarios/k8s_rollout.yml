- name: restart
  setup:
    - &running
      k8s:
        kind: Deployment
        namespace: ${ns}
        name: ${name}
        resource_definition:
          spec:
            replicas: 0
            paused: false
            selector: {matchLabels: {app: "${name}"}}
            template: {metadata: {labels: {app: "${name}"}}, spec: {containers: [{name: main, image: nginx}]}}
  args: &web {state: restarted, kind: Deployment, namespace: "${ns}", name: "${name}"}
  changes: always
- name: pause
  setup: [*running]
  args: &pause {<<: *web, state: paused}
- name: resume
  setup: [*running, k8s_rollout: *pause]
  args: {<<: *web, state: resumed}
