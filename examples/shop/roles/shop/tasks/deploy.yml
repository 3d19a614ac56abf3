---
- name: Create the namespace
  kubego.core.k8s:
    kind: Namespace
    name: "{{ shop_namespace }}"

- name: Apply the policies, and delete those that have left the folder
  kubego.core.k8s:
    src: policy/
    namespace: "{{ shop_namespace }}"
    apply: true
    prune_set: policy

- name: Store the database's login, whose password is made once
  kubego.core.k8s_secret:
    name: database
    namespace: "{{ shop_namespace }}"
    data:
      DB_USER: shop
    generate: [DB_PASSWORD]

- name: Store the site
  kubego.core.k8s_configmap:
    name: site
    namespace: "{{ shop_namespace }}"
    from_files: [site/]

- name: Migrate the database
  ansible.builtin.import_tasks: migrate.yml

- name: Install or upgrade the chart, and wait for its pods
  kubego.core.helm:
    name: shop
    namespace: "{{ shop_namespace }}"
    chart_ref: charts/shop
    values_files: [values.yml]
    values:
      version: "{{ shop_version }}"
    wait: true
    timeout: "{{ shop_timeout }}s"

- name: Test it
  ansible.builtin.import_tasks: smoke_test.yml
