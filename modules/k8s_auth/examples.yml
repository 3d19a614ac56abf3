- name: Log in
  kubego.core.k8s_auth:
    host: https://api.example.com:6443
    username: deployer
    password: "{{ deployer_password }}"
  register: login

- name: Use the token
  kubego.core.k8s_info:
    host: "{{ login.k8s_auth.host }}"
    api_key: "{{ login.k8s_auth.api_key }}"
    kind: Pod
    namespace: shop

- name: Log out
  kubego.core.k8s_auth:
    state: absent
    host: "{{ login.k8s_auth.host }}"
    api_key: "{{ login.k8s_auth.api_key }}"
