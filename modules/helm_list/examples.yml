- name: List a namespace's releases
  kubego.core.helm_list:
    namespace: shop
  register: installed

- name: Find a team's broken releases in the whole cluster
  kubego.core.helm_list:
    release_state: [failed, pending]
    label_selectors: [team=shop]
  register: broken
