- name: install
  setup:
    - helm_plugin: &remove {state: absent, plugin_name: greeter}
  args: &install {plugin_path: "${web}/files/greeter.tgz"}
- name: remove
  setup: [helm_plugin: *install]
  args: *remove
- name: update
  setup:
    - helm_plugin: *remove
    - sh: {script: "cd greeter; git init -q; git add .; git -c user.name=test -c user.email=test@example.com commit -qm old --allow-empty"}
    - helm_plugin: {plugin_path: "file://${dir}/greeter"}
    - sh: {script: "cd greeter; echo '#' >>plugin.yaml; git -c user.name=test -c user.email=test@example.com commit -qam new"}
  args: {state: latest, plugin_name: greeter}
