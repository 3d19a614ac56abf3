- name: add
  setup:
    - helm_repository: &remove {repo_state: absent, repo_name: "fork${fork}"}
  args: &add {repo_name: "fork${fork}", repo_url: "${web}/files", repo_username: someone, repo_password: "${password}"}
  keeps: [repositories.yaml]
- name: remove
  setup: [helm_repository: *add]
  args: *remove
