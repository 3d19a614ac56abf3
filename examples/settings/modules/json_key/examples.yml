- name: Set the server's port
  example.settings.json_key:
    path: /etc/shop/settings.json
    key: server.port
    value: 8080
    mode: "0640"

- name: Remove a key that has a dot in its name
  example.settings.json_key:
    path: ~/.config/Code/User/settings.json
    key: editor\.fontSize
    state: absent
