- name: revision
  setup:
    - helm: {release_state: absent, release_name: "${name}", release_namespace: "${ns}"}
    - helm: &old {release_name: "${name}", release_namespace: "${ns}", chart_ref: "${dir}/app", release_values: {password: "old-${data}"}}
    - helm: {<<: *old, release_values: {password: "${data}"}}
  args: {release_name: "${name}", release_namespace: "${ns}", revision: 1}
  reads: [status]
  exclusive: Helm locks a release.
