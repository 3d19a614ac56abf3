- name: Read one Service
  kubego.core.k8s_info:
    kind: Service
    name: web
    namespace: shop
  register: web

- name: List the running pods of an app, in every namespace
  kubego.core.k8s_info:
    kind: Pod
    label_selectors: [app=web]
    field_selectors: [status.phase=Running]

- name: Wait until every node is ready
  kubego.core.k8s_info:
    kind: Node
    wait: true
    wait_condition: {type: Ready}

- name: Read a password, as db.resources[0].stringData.password
  kubego.core.k8s_info:
    kind: Secret
    name: db
    namespace: shop
    decode_secrets: true
  register: db
