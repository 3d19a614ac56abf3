- name: create
  setup:
    - k8s_configmap: &remove {state: absent, namespace: "${ns}", name: "${name}"}
  args: &create {namespace: "${ns}", name: "${name}", from_files: ["${dir}/site"], labels: {"key${fork}": web}}
- name: delete
  setup: [k8s_configmap: *create]
  args: *remove
