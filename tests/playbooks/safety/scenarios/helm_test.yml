- name: run
  setup:
    - helm: {release_name: "${name}", release_namespace: "${ns}", chart_ref: "${dir}/tested", release_values: {password: "${data}"}}
  args: {release_name: "${name}", release_namespace: "${ns}"}
  changes: always
  shows: succeeded
