- name: Reserve a node for batch work
  kubego.core.k8s_taint:
    name: worker-3
    taints:
      - {key: dedicated, value: batch, effect: NoSchedule}

- name: Release it
  kubego.core.k8s_taint:
    name: worker-3
    state: absent
    taints:
      - key: dedicated
