---
# The namespace stays, since it holds the protected claim.
- name: Uninstall the releases, the shop first
  kubego.core.helm_releases:
    namespace: "{{ shop_namespace }}"
    prune_set: shop
    state: absent
    wait: true
    releases:
      - name: database
      - name: cache
      - name: shop
        needs: [database, cache]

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

- name: Delete the policies, which keeps the claim
  kubego.core.k8s:
    namespace: "{{ shop_namespace }}"
    prune_set: base
    state: absent
