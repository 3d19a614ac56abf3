- name: list
  setup: &labelled
    - k8s: {kind: Secret, namespace: "${ns}", name: "${name}", resource_definition: {metadata: {labels: {app: "${name}"}}, stringData: {found: "${data}"}}}
  args: {kind: Secret, namespace: "${ns}", label_selectors: ["app=${name}"]}
  changes: never
  shows: '"found":'
  reads: [resources]
- name: decode
  setup: *labelled
  args: {kind: Secret, namespace: "${ns}", label_selectors: ["app=${name}"], decode_secrets: true}
  changes: never
  shows: '"stringData":'
  reads: [resources]
