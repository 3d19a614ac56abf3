- name: Read a release
  kubego.core.helm_info:
    name: shop
    namespace: shop
  register: shop

- name: Read it in any state, with the chart's defaults
  kubego.core.helm_info:
    name: shop
    namespace: shop
    release_state: [all]
    get_all_values: true

- name: Read its revisions too
  kubego.core.helm_info:
    name: shop
    namespace: shop
    history: true
  register: shop
