- name: Return to the last good revision
  kubego.core.helm_rollback:
    name: shop
    namespace: shop
    wait: true

- name: Return to revision 4, unless the release is there already
  kubego.core.helm_rollback:
    name: shop
    namespace: shop
    revision: 4
