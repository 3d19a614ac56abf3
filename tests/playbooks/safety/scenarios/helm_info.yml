- name: read
  setup:
    - helm: {release_name: "${name}", release_namespace: "${ns}", chart_ref: "${dir}/app", release_values: {password: "${data}"}}
  args: {release_name: "${name}", release_namespace: "${ns}", history: true}
  changes: never
  shows: deployed
  reads: [status]
