- name: down
  setup:
    - k8s:
        kind: Deployment
        namespace: ${ns}
        name: ${name}
        resource_definition:
          spec:
            replicas: 1
            selector: {matchLabels: {app: "${name}"}}
            template: {metadata: {labels: {app: "${name}"}}, spec: {schedulerName: none, containers: [{name: main, image: nginx}]}}
  args: {resource_definition: {kind: Deployment, metadata: {name: "${name}"}}, namespace: "${ns}", replicas: 0, wait: false, wait_timeout: 300}
