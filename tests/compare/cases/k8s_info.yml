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
