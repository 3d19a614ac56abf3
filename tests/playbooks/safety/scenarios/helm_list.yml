- name: list
  setup:
    - helm: {release_name: "${name}", release_namespace: "${ns}", chart_ref: "${dir}/app", release_values: {password: "${data}"}}
  args: {release_namespace: "${ns}"}
  changes: never
  shows: deployed
