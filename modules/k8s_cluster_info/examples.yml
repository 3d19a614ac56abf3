- name: Describe the cluster
  kubego.core.k8s_cluster_info:
  register: cluster

- name: Require the Gateway API
  ansible.builtin.assert:
    that: "'gateway.networking.k8s.io/v1' in cluster.apis"
