- name: "setup: a Node with no machine"
  ansible.builtin.shell: |
    echo '{"apiVersion": "v1", "kind": "Node", "metadata": {"name": "{{ ns }}"}}' | {{ kubectl }} create -f -
    {{ kubectl }} patch node {{ ns }} -p '{"spec": {"taints": null}}'

- name: check mode
  kubernetes.core.k8s_taint: {name: "{{ ns }}", taints: [{key: a, value: "1", effect: NoSchedule}]}
  check_mode: true

- name: add
  kubernetes.core.k8s_taint: {name: "{{ ns }}", taints: [{key: a, value: "1", effect: NoSchedule}, {key: b, effect: NoSchedule}]}

- name: add again
  kubernetes.core.k8s_taint: {name: "{{ ns }}", taints: [{key: a, value: "1", effect: NoSchedule}]}

- name: another value
  kubernetes.core.k8s_taint: {name: "{{ ns }}", taints: [{key: a, value: "2", effect: NoSchedule}]}

- name: another effect
  kubernetes.core.k8s_taint: {name: "{{ ns }}", taints: [{key: a, effect: PreferNoSchedule}]}

- name: remove with another value
  kubernetes.core.k8s_taint: {name: "{{ ns }}", state: absent, taints: [{key: b, value: other, effect: NoSchedule}]}

- name: remove by key
  kubernetes.core.k8s_taint: {name: "{{ ns }}", state: absent, taints: [{key: a}]}

- name: remove again
  kubernetes.core.k8s_taint: {name: "{{ ns }}", state: absent, taints: [{key: a}]}

- name: replace
  kubernetes.core.k8s_taint: {name: "{{ ns }}", replace: true, taints: [{key: c, effect: NoSchedule}]}

- name: "fails: missing"
  kubernetes.core.k8s_taint: {name: missing, taints: [{key: c, effect: NoSchedule}]}

- name: "setup: remove the Node"
  ansible.builtin.command: "{{ kubectl }} delete node {{ ns }}"
