- name: Empty a node for maintenance
  kubego.core.k8s_drain:
    name: worker-3
    delete_options:
      ignore_daemonsets: true
      delete_emptydir_data: true
      wait_timeout: 900

- name: Let it take pods again
  kubego.core.k8s_drain:
    name: worker-3
    state: uncordon
