- name: drain
  node: true
  setup:
    - &open {k8s: {kind: Node, name: "${name}", resource_definition: {spec: {unschedulable: false}}}}
    - k8s:
        kind: Pod
        namespace: ${ns}
        name: ${name}
        resource_definition:
          spec: {nodeName: "${name}", terminationGracePeriodSeconds: 0, containers: [{name: main, image: pause}]}
  args: {name: "${name}", delete_options: {force: true, wait_sleep: 1}}
- name: cordon
  node: true
  setup: [*open]
  args: {state: cordon, name: "${name}"}
- name: uncordon
  node: true
  setup:
    - k8s: {kind: Node, name: "${name}", resource_definition: {spec: {unschedulable: true}}}
  args: {state: uncordon, name: "${name}"}
