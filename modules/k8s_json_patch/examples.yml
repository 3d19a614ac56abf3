- name: Change an image if it is still the old one, and wait for the rollout
  kubego.core.k8s_json_patch:
    kind: Deployment
    name: web
    namespace: shop
    patch:
      - {op: test, path: /spec/template/spec/containers/0/image, value: "nginx:1.27"}
      - {op: replace, path: /spec/template/spec/containers/0/image, value: "nginx:1.28"}
    wait: true

- name: Set a label whose key holds a slash
  kubego.core.k8s_json_patch:
    kind: Node
    name: worker-3
    patch:
      - {op: add, path: /metadata/labels/example.com~1pool, value: batch}

- name: Set one field of a custom resource's status
  kubego.core.k8s_json_patch:
    api_version: example.com/v1
    kind: Backup
    name: nightly
    namespace: shop
    subresource: status
    patch:
      - {op: replace, path: /status/phase, value: Verified}
