- name: Read the server's version
  kubego.core.k8s_exec:
    namespace: shop
    pod: deployment/web
    command: nginx -v
  register: version
  changed_when: false

- name: Run a migration, for ten minutes at most
  kubego.core.k8s_exec:
    namespace: shop
    pod: db-0
    container: postgres
    argv: [psql, --set, ON_ERROR_STOP=1, shop]
    stdin: "{{ lookup('ansible.builtin.file', 'migration.sql') }}"
    timeout: 600

- name: Use a shell, and accept exit code 1
  kubego.core.k8s_exec:
    namespace: shop
    pod: web-0
    command: sh -c 'ps | grep -c [w]orker'
  register: workers
  failed_when: workers.rc | default(2) > 1
