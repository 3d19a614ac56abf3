- name: login
  setup:
    - helm_registry_auth: &logout {state: absent, host: "${web}"}
  args: &login {host: "${web}", username: someone, password: "${password}"}
  keeps: [config.json]
- name: logout
  setup: [helm_registry_auth: *login]
  args: *logout
  keeps: [config.json]
