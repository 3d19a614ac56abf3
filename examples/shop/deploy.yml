---
- name: Deploy the shop
  hosts: staging:production
  # Production follows only if staging succeeds.
  serial: 1
  gather_facts: false
  module_defaults:
    group/kubego.core.k8s: &cluster
      context: "{{ shop_context | default(omit) }}"
    group/kubego.core.helm: *cluster
  tasks:
    - name: Run the role
      ansible.builtin.import_role:
        name: shop
        tasks_from: deploy
