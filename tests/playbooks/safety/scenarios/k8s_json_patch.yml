- name: add
  setup:
    - k8s: {kind: Secret, namespace: "${ns}", name: "${name}", force: true, resource_definition: {stringData: {key0: "old-${data}"}}}
  args:
    kind: Secret
    namespace: ${ns}
    name: ${name}
    patch: [{op: add, path: /stringData, value: {"key${fork}": "${data}"}}]
  reads: [result]
