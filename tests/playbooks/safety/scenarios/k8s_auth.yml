- name: login
  args: &login {host: "${web}", username: someone, password: "${password}"}
  changes: never
  shows: sha256~issued
- name: logout
  setup: [k8s_auth: *login]
  args: {state: absent, host: "${web}", api_key: "sha256~${password}"}
