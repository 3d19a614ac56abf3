- name: install
  setup:
    - helm_releases: &remove
        release_state: absent
        release_namespace: ${ns}
        prune_set: ${name}
        releases: [{release_name: "${name}-db"}, {release_name: "${name}-web", needs: ["${name}-db"]}]
  args:
    release_namespace: ${ns}
    chart_ref: app
    chart_repo_url: ${web}/files
    release_values: {password: "${data}"}
    prune_set: ${name}
    releases: [{release_name: "${name}-web", set_values: [{value: "pin=${data}-pin"}]}]
  exclusive: &locked Helm locks a release.
- name: upgrade and prune
  setup:
    - helm_releases: &both
        release_namespace: ${ns}
        chart_ref: ${dir}/app
        history_max: 2
        prune_set: ${name}
        release_values: {password: "old-${data}"}
        releases: [{release_name: "${name}-db"}, {release_name: "${name}-web", needs: ["${name}-db"]}]
  args: {<<: *both, releases: [{release_name: "${name}-db", release_values: {password: "${data}"}}]}
  exclusive: *locked
- name: uninstall
  setup: [helm_releases: *remove, helm_releases: *both]
  args: *remove
  exclusive: *locked
