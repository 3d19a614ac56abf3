- name: everything
  kubernetes.core.k8s_cluster_info: {}
