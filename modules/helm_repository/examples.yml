- name: Add a repository
  kubego.core.helm_repository:
    name: shop
    url: https://charts.example.com

- name: Add a private one
  kubego.core.helm_repository:
    name: internal
    url: https://charts.internal.example.com
    username: deploy
    password: "{{ chart_password }}"
    repo_ca_cert: /etc/ssl/internal-ca.pem

- name: Remove one
  kubego.core.helm_repository:
    name: shop
    state: absent
