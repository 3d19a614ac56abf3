- name: previous
  setup:
    - k8s: &deployment
        kind: Deployment
        namespace: ${ns}
        name: ${name}
        wait: true
        resource_definition:
          spec:
            replicas: 0
            selector: {matchLabels: {app: "${name}"}}
            template: {metadata: {labels: {app: "${name}"}}, spec: {containers: [{name: main, image: redis}]}}
    - k8s: {<<: *deployment, resource_definition: {spec: {template: {spec: {containers: [{name: main, image: nginx}]}}}}}
  args: {kind: Deployment, namespace: "${ns}", name: "${name}"}
  changes: always
  shows: '"image":"redis"'
