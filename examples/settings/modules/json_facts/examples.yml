- name: Read the settings
  example.settings.json_facts:
    path: /etc/shop/settings.json

- name: Use one
  ansible.builtin.debug:
    msg: "The port is {{ ansible_facts.settings.server.port }}"
