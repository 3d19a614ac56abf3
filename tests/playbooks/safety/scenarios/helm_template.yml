- name: render
  args: &render {chart_ref: app, chart_repo_url: "${web}/files", release_values: {password: "${data}"}, set_values: [{value: "pin=${data}-pin"}]}
  changes: never
  shows: "kind: Secret"
  reads: [stdout, stdout_lines]
- name: write
  setup:
    - sh: {script: rm -rf rendered}
  args: {<<: *render, output_dir: "${dir}/rendered"}
  keeps: [secret.yaml]
