- name: Install a plugin from git, at a version
  kubego.core.helm_plugin:
    plugin_path: https://git.example.com/tools/helm-vault.git
    plugin_version: v1.2.0

- name: Update it
  kubego.core.helm_plugin:
    plugin_name: vault
    state: latest

- name: Remove it
  kubego.core.helm_plugin:
    plugin_name: vault
    state: absent
