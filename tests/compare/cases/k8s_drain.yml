- name: "setup: a Node with no machine, and pods bound to it"
  ansible.builtin.shell: |
    set -e
    k="{{ kubectl }} -n {{ ns }}"
    echo '{"apiVersion": "v1", "kind": "Node", "metadata": {"name": "{{ ns }}"}}' | $k create -f -
    $k wait --for create serviceaccount/default
    $k run bare --image nginx --overrides '{"spec": {"nodeName": "{{ ns }}", "terminationGracePeriodSeconds": 0}}'

- name: cordon in check mode
  kubernetes.core.k8s_drain: {name: "{{ ns }}", state: cordon}
  check_mode: true

- name: cordon
  kubernetes.core.k8s_drain: {name: "{{ ns }}", state: cordon}

- name: cordon again
  kubernetes.core.k8s_drain: {name: "{{ ns }}", state: cordon}

- name: uncordon
  kubernetes.core.k8s_drain: {name: "{{ ns }}", state: uncordon}

- name: uncordon again
  kubernetes.core.k8s_drain: {name: "{{ ns }}", state: uncordon}

- name: "fails: an unmanaged pod"
  kubernetes.core.k8s_drain: {name: "{{ ns }}"}

- name: drain in check mode
  kubernetes.core.k8s_drain: {name: "{{ ns }}", delete_options: {force: true}}
  check_mode: true

- name: drain
  kubernetes.core.k8s_drain: {name: "{{ ns }}", delete_options: {force: true, wait_timeout: 20, wait_sleep: 1}}

- name: drain again
  kubernetes.core.k8s_drain: {name: "{{ ns }}"}

- name: "fails: missing"
  kubernetes.core.k8s_drain: {name: missing}

- name: "setup: remove the Node"
  ansible.builtin.command: "{{ kubectl }} delete node {{ ns }}"
