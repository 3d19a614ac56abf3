- name: Log in
  kubego.core.helm_registry_auth:
    host: registry.example.com
    username: deploy
    password: "{{ registry_token }}"

- name: Log out
  kubego.core.helm_registry_auth:
    host: registry.example.com
    state: absent
