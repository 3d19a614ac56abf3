---
- name: Create the namespace
  kubego.core.k8s:
    kind: Namespace
    name: "{{ shop_namespace }}"

- name: Apply the policies and the claim, and delete what has left the folder
  kubego.core.k8s:
    src: base/
    namespace: "{{ shop_namespace }}"
    apply: true
    prune_set: base

- name: Store the database's login
  kubego.core.k8s_secret:
    name: database
    namespace: "{{ shop_namespace }}"
    data:
      DB_USER: shop
      DB_PASSWORD: "{{ shop_password }}"

- name: Store the site
  kubego.core.k8s_configmap:
    name: site
    namespace: "{{ shop_namespace }}"
    from_files: [site/]

- name: Install or upgrade the releases, and roll the pods whose login or site has changed
  kubego.core.helm_releases:
    namespace: "{{ shop_namespace }}"
    prune_set: shop
    restart_on_config: true
    wait: true
    timeout: "{{ shop_timeout }}s"
    releases:
      - name: database
        chart_ref: charts/store
        values: {login: database, claim: orders}
      - name: cache
        chart_ref: charts/store
      - name: shop
        chart_ref: charts/shop
        values:
          version: "{{ shop_version }}"
          replicas: "{{ shop_replicas }}"
        needs: [database, cache]

- name: Migrate the database
  ansible.builtin.import_tasks: migrate.yml

- name: Test it
  ansible.builtin.import_tasks: smoke_test.yml
