---
- name: Roll the shop back to its last good revision
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Run the role
      ansible.builtin.import_role:
        name: shop
        tasks_from: rollback
