- name: archive
  setup: &clear
    - sh: {script: rm -rf pulled; mkdir pulled}
  args: &pull {chart_ref: app, repo_url: "${web}/files", repo_username: someone, repo_password: "${password}", destination: "${dir}/pulled"}
- name: unpacked
  setup: *clear
  args: {<<: *pull, untar_chart: true}
