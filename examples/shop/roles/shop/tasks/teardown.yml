---
# The namespace stays, since it may hold what others have put there.
- name: Uninstall the release
  kubego.core.helm:
    name: shop
    namespace: "{{ shop_namespace }}"
    state: absent
    wait: true

- name: Delete the ConfigMaps
  kubego.core.k8s_configmap:
    name: "{{ item }}"
    namespace: "{{ shop_namespace }}"
    state: absent
  loop: [site, migrations, migrated]

- name: Delete the database's login
  kubego.core.k8s_secret:
    name: database
    namespace: "{{ shop_namespace }}"
    state: absent

- name: Delete the policies
  kubego.core.k8s:
    namespace: "{{ shop_namespace }}"
    prune_set: policy
    state: absent
