- name: create
  setup:
    - k8s_secret: &remove {state: absent, namespace: "${ns}", name: "${name}"}
  args: &secret {namespace: "${ns}", name: "${name}", data: {given: "${data}"}, generate: [password], labels: {"key${fork}": web}}
- name: patch
  setup:
    - k8s_secret: &old {namespace: "${ns}", name: "${name}", data: {given: "old-${data}", dropped: "${data}"}}
  args: *secret
- name: delete
  setup: [k8s_secret: *old]
  args: *remove
