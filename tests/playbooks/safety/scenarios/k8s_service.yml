- name: create
  setup:
    - k8s_service: &remove {state: absent, namespace: "${ns}", name: "${name}"}
  args: &create {namespace: "${ns}", name: "${name}", resource_definition: {spec: {ports: [{port: 80}]}}, selector: {"key${fork}": web}}
- name: delete
  setup: [k8s_service: *create]
  args: *remove
