- name: Undo the last rollout, and wait for the pods
  kubego.core.k8s_rollback:
    kind: Deployment
    name: web
    namespace: shop
    wait: true

- name: Go back to revision 3, unless that has been done
  kubego.core.k8s_rollback:
    kind: StatefulSet
    name: db
    namespace: shop
    to_revision: 3
