- name: install
  setup:
    - helm: &remove {release_state: absent, release_name: "${name}", release_namespace: "${ns}"}
  args:
    release_name: ${name}
    release_namespace: ${ns}
    chart_ref: app
    chart_repo_url: ${web}/files
    release_values: {password: "${data}"}
    set_values: [{value: "pin=${data}-pin"}]
  reads: [status]
  exclusive: &locked Helm locks a release.
- name: upgrade
  setup:
    - helm: &old {release_name: "${name}", release_namespace: "${ns}", chart_ref: "${dir}/app", history_max: 2, release_values: {password: "old-${data}"}}
  args: {<<: *old, release_values: {password: "${data}"}}
  reads: [status]
  exclusive: *locked
- name: server-side upgrade
  setup: [helm: *old]
  args: {<<: *old, server_side: "true", release_values: {password: "${data}"}}
  reads: [status]
  exclusive: *locked
- name: ignore fields
  setup: [helm: *old]
  args: {<<: *old, ignore_fields: [data.password], repair_drift: true, release_values: {password: "${data}", pin: "${data}-pin"}}
  reads: [status]
  exclusive: *locked
- name: restart on config
  setup:
    - helm: &stamped {release_name: "${name}", release_namespace: "${ns}", chart_ref: "${dir}/web", restart_on_config: true}
    - k8s_secret: {namespace: "${ns}", name: "${name}", generate: [password], exclusive: true}
    - k8s: {namespace: "${ns}", kind: Deployment, name: "${name}", resource_definition: {spec: {template: {metadata: {annotations: {kubego.core/config: old}}}}}}
  args: *stamped
  reads: [status]
- name: patches
  setup: [helm: *old]
  args: {<<: *old, patches: [{target: {kind: Secret}, patch: {stringData: {added: "${data}"}}}]}
  reads: [status]
  exclusive: *locked
- name: labels
  setup: [helm: {<<: *old, labels: {team: old}}]
  args: {<<: *old, labels: {team: new}}
  reads: [status]
  exclusive: *locked
- name: uninstall
  setup: [helm: *remove, helm: *old]
  args: *remove
  reads: [status]
  exclusive: *locked
