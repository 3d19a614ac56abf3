- name: Read the end of a pod's log
  kubego.core.k8s_log:
    namespace: shop
    name: web-0
    tail_lines: 100
  register: web

- name: Wait for a line from a Job
  kubego.core.k8s_log:
    namespace: shop
    kind: Job
    name: migrate
  register: migration
  until: "'done' in migration.log | default('')"

- name: Read the last five minutes from every pod of an app
  kubego.core.k8s_log:
    namespace: shop
    label_selectors: [app=web]
    all_pods: true
    all_containers: true
    since_seconds: 300
    timestamps: true
