- name: read
  changes: never
  shows: ConfigMap # before Kubernetes 1.30, a fault can leave another group out, with a warning
