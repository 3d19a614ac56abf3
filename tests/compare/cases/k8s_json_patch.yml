- name: "setup: a ConfigMap"
  ansible.builtin.command: "{{ kubectl }} -n {{ ns }} create configmap app --from-literal a=1"

- name: check mode
  kubernetes.core.k8s_json_patch: {kind: ConfigMap, namespace: "{{ ns }}", name: app, patch: [{op: add, path: /data/b, value: "2"}]}
  check_mode: true

- name: add
  kubernetes.core.k8s_json_patch: {kind: ConfigMap, namespace: "{{ ns }}", name: app, patch: [{op: add, path: /data/b, value: "2"}]}

- name: add again, and wait
  kubernetes.core.k8s_json_patch:
    {kind: ConfigMap, namespace: "{{ ns }}", name: app, patch: [{op: add, path: /data/b, value: "2"}], wait: true}

- name: hidden fields
  kubernetes.core.k8s_json_patch:
    {kind: ConfigMap, namespace: "{{ ns }}", name: app, patch: [{op: remove, path: /data/b}], hidden_fields: [metadata.managedFields]}

- name: "fails: a test"
  kubernetes.core.k8s_json_patch: {kind: ConfigMap, namespace: "{{ ns }}", name: app, patch: [{op: test, path: /data/a, value: "9"}]}

- name: "fails: missing"
  kubernetes.core.k8s_json_patch: {kind: ConfigMap, namespace: "{{ ns }}", name: missing, patch: [{op: remove, path: /data}]}
