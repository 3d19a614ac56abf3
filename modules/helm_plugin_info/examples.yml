- name: List all plugins
  kubego.core.helm_plugin_info:
  register: installed

- name: Look for one plugin
  kubego.core.helm_plugin_info:
    plugin_name: secrets
  register: secrets
