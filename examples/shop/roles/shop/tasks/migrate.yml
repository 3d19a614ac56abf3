---
- name: Store the migrations
  kubego.core.k8s_configmap:
    name: migrations
    namespace: "{{ shop_namespace }}"
    from_files: [migrations/]
  register: shop_migrations

- name: Read which migrations have succeeded
  kubego.core.k8s_info:
    kind: ConfigMap
    name: migrated
    namespace: "{{ shop_namespace }}"
  register: shop_migrated

# Not `when: shop_migrations is changed`, which would skip the retry of a Job that failed.
- name: Run the migrations if they differ
  vars:
    shop_digest: "{{ shop_migrations.result.data | to_json(sort_keys=true) | hash('sha256') }}"
  when: shop_digest not in shop_migrated.resources | map(attribute='data.digest')
  block:
    - name: Run the Job
      kubego.core.k8s_job:
        name: migrate
        namespace: "{{ shop_namespace }}"
        definition: "{{ lookup('ansible.builtin.template', 'migrate.yml.j2') | from_yaml }}"
        timeout: "{{ shop_timeout }}"

    - name: Record that they have succeeded
      kubego.core.k8s_configmap:
        name: migrated
        namespace: "{{ shop_namespace }}"
        data:
          digest: "{{ shop_digest }}"
