---
- name: Roll the release back, and wait for its pods
  kubego.core.helm_rollback:
    name: shop
    namespace: "{{ shop_namespace }}"
    wait: true
    timeout: "{{ shop_timeout }}s"

- name: Test it
  ansible.builtin.import_tasks: smoke_test.yml
