- name: "setup: two Deployments and a Job"
  ansible.builtin.shell: |
    set -e
    for name in a b; do
      {{ kubectl }} -n {{ ns }} create deployment $name --image nginx --replicas 0
      {{ kubectl }} -n {{ ns }} label deployment $name tier=web
      {{ kubectl }} -n {{ ns }} rollout status deployment $name
    done
    {{ kubectl }} -n {{ ns }} create job batch --image nginx --dry-run=client -o yaml |
      sed 's/^spec:/spec:\n  suspend: true/' | {{ kubectl }} create -f -
    {{ kubectl }} -n {{ ns }} wait --for condition=Suspended job/batch

- name: unchanged
  kubernetes.core.k8s_scale: {kind: Deployment, namespace: "{{ ns }}", name: a, replicas: 0}

- name: unchanged without a wait
  kubernetes.core.k8s_scale: {kind: Deployment, namespace: "{{ ns }}", name: a, replicas: 0, wait: false}

- name: check mode
  kubernetes.core.k8s_scale: {kind: Deployment, namespace: "{{ ns }}", name: a, replicas: 1}
  check_mode: true

- name: scale up
  kubernetes.core.k8s_scale: {kind: Deployment, namespace: "{{ ns }}", name: a, replicas: 1, wait_sleep: 1}

- name: unmet current_replicas
  kubernetes.core.k8s_scale: {kind: Deployment, namespace: "{{ ns }}", name: b, replicas: 2, current_replicas: 5}

- name: unmet resource_version
  kubernetes.core.k8s_scale: {kind: Deployment, namespace: "{{ ns }}", name: b, replicas: 2, resource_version: "1"}

- name: unmet current_replicas of several
  kubernetes.core.k8s_scale: {kind: Deployment, namespace: "{{ ns }}", label_selectors: [tier=web], replicas: 2, current_replicas: 5}

- name: continue_on_error
  kubernetes.core.k8s_scale:
    {kind: Deployment, namespace: "{{ ns }}", label_selectors: [tier=web], replicas: 0, current_replicas: 1, continue_on_error: true, wait_sleep: 1}

- name: by label
  kubernetes.core.k8s_scale: {kind: Deployment, namespace: "{{ ns }}", label_selectors: [tier=web], replicas: 0}

- name: no match
  kubernetes.core.k8s_scale: {kind: Deployment, namespace: "{{ ns }}", label_selectors: [tier=none], replicas: 0}

- name: by definition
  kubernetes.core.k8s_scale:
    definition: {apiVersion: apps/v1, kind: Deployment, metadata: {name: b, namespace: "{{ ns }}"}}
    replicas: 0

- name: a Job
  kubernetes.core.k8s_scale: {kind: Job, namespace: "{{ ns }}", name: batch, replicas: 2}

- name: "fails: missing"
  kubernetes.core.k8s_scale: {kind: Deployment, namespace: "{{ ns }}", name: missing, replicas: 1}

- name: "fails: not scalable"
  kubernetes.core.k8s_scale: {kind: ServiceAccount, namespace: "{{ ns }}", name: default, replicas: 1}
