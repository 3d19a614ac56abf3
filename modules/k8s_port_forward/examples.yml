- name: Reach the shop from the controller
  kubego.core.k8s_port_forward:
    namespace: shop
    target: service/web
    port: 80
  register: web

- name: Smoke-test it
  ansible.builtin.uri:
    url: "http://127.0.0.1:{{ web.local_port }}/healthz"

- name: Reach the database on a port of your choice
  kubego.core.k8s_port_forward:
    namespace: shop
    target: statefulset/db
    port: postgres
    local_port: 15432

- name: End that forward before the run ends
  kubego.core.k8s_port_forward:
    namespace: shop
    target: statefulset/db
    state: absent
