- name: "setup: two revisions of a Deployment and a DaemonSet"
  ansible.builtin.shell: |
    set -e
    k="{{ kubectl }} -n {{ ns }}"
    $k create deployment web --image nginx --replicas 0
    $k create -f - <<END
    {"apiVersion": "apps/v1", "kind": "DaemonSet", "metadata": {"name": "agent"}, "spec": {"selector": {"matchLabels": {"app": "agent"}},
     "template": {"metadata": {"labels": {"app": "agent"}},
       "spec": {"nodeSelector": {"no": "node"}, "containers": [{"name": "nginx", "image": "nginx"}]}}}}
    END
    for workload in deployment/web daemonset/agent; do
      $k rollout status $workload
      $k set image $workload nginx=redis
      $k rollout status $workload
    done

- name: check mode
  kubernetes.core.k8s_rollback: {api_version: apps/v1, kind: Deployment, namespace: "{{ ns }}", name: web}
  check_mode: true

- name: a Deployment
  kubernetes.core.k8s_rollback: {api_version: apps/v1, kind: Deployment, namespace: "{{ ns }}", name: web}

- name: a DaemonSet
  kubernetes.core.k8s_rollback: {api_version: apps/v1, kind: DaemonSet, namespace: "{{ ns }}", name: agent}

- name: "setup: a Deployment with one revision"
  ansible.builtin.shell: |
    {{ kubectl }} -n {{ ns }} create deployment single --image nginx --replicas 0
    {{ kubectl }} -n {{ ns }} rollout status deployment single

- name: no earlier revision
  kubernetes.core.k8s_rollback: {api_version: apps/v1, kind: Deployment, namespace: "{{ ns }}", name: single}

- name: a missing object
  kubernetes.core.k8s_rollback: {api_version: apps/v1, kind: Deployment, namespace: "{{ ns }}", name: missing}

- name: "fails: another kind"
  kubernetes.core.k8s_rollback: {kind: ServiceAccount, namespace: "{{ ns }}", name: default}
