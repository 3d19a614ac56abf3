---
- name: Remove the shop
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Run the role
      ansible.builtin.import_role:
        name: shop
        tasks_from: teardown
