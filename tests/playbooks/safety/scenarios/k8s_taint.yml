- name: add
  node: true
  setup:
    - &node {k8s: {kind: Node, name: "${name}"}}
    - k8s_taint: &remove {state: absent, name: "${name}", taints: [{key: key0}]}
  args: &add {name: "${name}", taints: [{key: "key${fork}", effect: NoSchedule}]}
- name: remove
  node: true
  setup: [*node, k8s_taint: *add]
  args: *remove
