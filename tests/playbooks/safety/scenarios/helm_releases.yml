- name: install
  setup:
    - helm_releases: &remove {release_state: absent, release_namespace: "${ns}", prune_set: "${name}", releases: [release_name: "${name}"]}
  args:
    release_namespace: ${ns}
    chart_ref: app
    chart_repo_url: ${web}/files
    release_values: {password: "${data}"}
    prune_set: ${name}
    releases: [{release_name: "${name}", set_values: [{value: "pin=${data}-pin"}]}]
  exclusive: &locked Helm locks a release.
- name: prune
  setup:
    - helm_releases: &both
        release_namespace: ${ns}
        chart_ref: ${dir}/app
        prune_set: ${name}
        release_values: {password: "${data}"}
        releases: [{release_name: "${name}"}, {release_name: "${name}-web", needs: ["${name}"]}]
  args: &one {<<: *both, releases: [release_name: "${name}"]}
  exclusive: *locked
- name: uninstall
  setup: [helm_releases: *one]
  args: *remove
  exclusive: *locked
