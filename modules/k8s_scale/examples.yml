- name: Run three replicas, and wait until they are ready
  kubego.core.k8s_scale:
    kind: Deployment
    name: web
    namespace: shop
    replicas: 3
    wait_timeout: 120

- name: Stop every worker
  kubego.core.k8s_scale:
    kind: StatefulSet
    namespace: shop
    label_selectors: [tier=worker]
    replicas: 0

- name: Go from two replicas to four, but leave any other number alone
  kubego.core.k8s_scale:
    src: web.yml
    current_replicas: 2
    replicas: 4
