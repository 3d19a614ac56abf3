- name: create
  setup:
    - &remove {k8s: {state: absent, kind: Secret, namespace: "${ns}", name: "${name}"}}
  args: &secret
    kind: Secret
    namespace: ${ns}
    name: ${name}
    resource_definition: {stringData: {"key${fork}": "${data}"}}
  reads: [result]
- name: patch
  setup: &old
    - *remove
    - k8s: {kind: Secret, namespace: "${ns}", name: "${name}", resource_definition: {stringData: {key0: "old-${data}"}}}
  args: {<<: *secret, state: patched}
  reads: [result]
- name: apply
  setup: *old
  args:
    namespace: ${ns}
    apply: true
    resource_definition:
      - {apiVersion: v1, kind: Secret, metadata: {name: "${name}"}, stringData: {key0: "${data}"}}
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: "${name}"}}
  reads: [result]
- name: server-side
  setup: [*remove]
  args: {<<: *secret, apply: true, server_side_apply: {field_manager: "fork${fork}"}}
  reads: [result]
- name: download
  setup:
    - k8s: {state: absent, kind: ConfigMap, namespace: "${ns}", name: "${name}"}
  args: {src: "${web}/files/manifest.yml", namespace: "${ns}", name: "${name}"}
- name: generate
  args: {kind: ConfigMap, namespace: "${ns}", generate_name: "${name}-"}
  changes: always
  unrepeatable: true
- name: delete
  setup: *old
  args: {state: absent, kind: Secret, namespace: "${ns}", name: "${name}"}
