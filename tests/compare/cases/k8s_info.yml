- name: "setup: a labelled ConfigMap"
  ansible.builtin.shell: |
    {{ kubectl }} -n {{ ns }} create configmap app --from-literal a=1
    {{ kubectl }} -n {{ ns }} label configmap app tier=web

- name: by name
  kubernetes.core.k8s_info: {kind: ConfigMap, namespace: "{{ ns }}", name: app}

- name: by label
  kubernetes.core.k8s_info: {kind: ConfigMap, namespace: "{{ ns }}", label_selectors: [tier=web]}

- name: a missing object
  kubernetes.core.k8s_info: {kind: ConfigMap, namespace: "{{ ns }}", name: missing}

- name: an unknown kind
  kubernetes.core.k8s_info: {kind: Nonesuch}

- name: "fails: no kind"
  kubernetes.core.k8s_info: {}

- name: a bare kind of another group
  kubernetes.core.k8s_info: {kind: Deployment, namespace: "{{ ns }}"}

- name: by field and short name, with hidden fields
  kubernetes.core.k8s_info:
    kind: cm
    namespace: "{{ ns }}"
    field_selectors: [metadata.name=app]
    hidden_fields: [metadata.managedFields, "metadata.labels[tier]", data.a]

- name: a name beats the selectors
  kubernetes.core.k8s_info: {kind: ConfigMap, namespace: "{{ ns }}", name: app, label_selectors: [tier=db]}

- name: a wait with no match
  kubernetes.core.k8s_info: {kind: Pod, namespace: "{{ ns }}", wait: true, wait_timeout: 1, wait_sleep: 1}

- name: "fails: a wait that times out"
  kubernetes.core.k8s_info:
    {kind: ConfigMap, namespace: "{{ ns }}", name: app, wait: true, wait_timeout: 1, wait_sleep: 1, wait_condition: {type: Ready}}
