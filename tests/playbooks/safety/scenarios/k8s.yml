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
- name: concurrency
  setup:
    - *remove
    - k8s: {state: absent, kind: ConfigMap, namespace: "${ns}", name: "${name}"}
  args:
    namespace: ${ns}
    concurrency: 2
    resource_definition:
      - {apiVersion: v1, kind: Secret, metadata: {name: "${name}"}, stringData: {"key${fork}": "${data}"}}
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: "${name}"}}
  reads: [result]
- name: server-side
  setup: [*remove]
  args: {<<: *secret, apply: true, server_side_apply: {field_manager: "fork${fork}"}}
  reads: [result]
- name: ignore fields
  setup: *old
  args: {<<: *secret, apply: true, ignore_fields: [data.key0], resource_definition: {stringData: {key0: "${data}", other: "${data}"}}}
  reads: [result]
- name: adopt
  setup:
    - *remove
    - k8s: {<<: *secret, apply: true, resource_definition: {stringData: {key0: "old-${data}", dropped: "${data}"}}}
  args: {<<: *secret, apply: true, server_side_apply: {field_manager: "fork${fork}", adopt: true, force_conflicts: true}}
  reads: [result]
- name: recreate
  setup:
    - *remove
    - k8s: {<<: *secret, resource_definition: {immutable: true, stringData: {key0: "old-${data}"}}}
  args: {<<: *secret, recreate_on_immutable: true, resource_definition: {immutable: true, stringData: {key0: "${data}"}}}
  reads: [result]
- name: prune
  setup: &set
    - k8s:
        namespace: ${ns}
        prune_set: ${name}-set
        resource_definition:
          - {kind: Secret, metadata: {name: "${name}"}, stringData: {key0: "${data}"}}
          - &kept {kind: ConfigMap, metadata: {name: "${name}"}}
  args: {namespace: "${ns}", prune_set: "${name}-set", resource_definition: *kept}
- name: prune beside a protected member
  setup:
    - k8s:
        namespace: ${ns}
        prune_set: ${name}-set
        resource_definition:
          - {kind: Secret, metadata: {name: "${name}-protected", annotations: {kubego.core/protect: "true"}}, stringData: {key0: "${data}"}}
          - {kind: Secret, metadata: {name: "${name}"}, stringData: {key0: "${data}"}}
          - *kept
  args: {namespace: "${ns}", prune_set: "${name}-set", resource_definition: *kept}
  shows: -protected was not pruned
- name: remove a set
  setup: *set
  args: {state: absent, namespace: "${ns}", prune_set: "${name}-set"}
- name: restart on config
  setup:
    - k8s: &stamped
        namespace: ${ns}
        restart_on_config: true
        resource_definition:
          apiVersion: apps/v1
          kind: Deployment
          metadata: {name: "${name}"}
          spec:
            replicas: 0
            selector: {matchLabels: {app: "${name}"}}
            template:
              metadata: {labels: {app: "${name}"}}
              spec: {containers: [{name: app, image: nginx, envFrom: [secretRef: {name: "${name}"}]}]}
    - k8s: {state: absent, kind: Deployment, namespace: "${ns}", name: "${name}"}
    - k8s: *secret
  args: *stamped
- name: status
  setup:
    - k8s: {state: absent, kind: Service, namespace: "${ns}", name: "${name}"}
    - k8s: {kind: Service, namespace: "${ns}", name: "${name}", resource_definition: {spec: {type: ExternalName, externalName: example.com}}}
  args:
    kind: Service
    namespace: ${ns}
    name: ${name}
    subresource: status
    resource_definition: {status: {conditions: [{type: "Fork${fork}", status: "True", reason: Test, message: "", lastTransitionTime: "2024-01-01T00:00:00Z"}]}}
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
- name: delete by label
  setup: &labelled
    - k8s:
        kind: Secret
        namespace: ${ns}
        resource_definition:
          - {metadata: {name: "${name}-a", labels: &doomed {app: "${name}"}}, stringData: {key0: "${data}"}}
          - {metadata: {name: "${name}-b", labels: *doomed}}
  args: {state: absent, kind: Secret, namespace: "${ns}", label_selectors: ["app=${name}"]}
- name: patch by label
  setup: *labelled
  args: {state: patched, patch_all: true, kind: Secret, namespace: "${ns}", label_selectors: ["app=${name}"], resource_definition: {stringData: {key0: "new-${data}"}}}
  reads: [result]
