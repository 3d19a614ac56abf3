---
# Each host is an environment. Give one a shop_context to put it on another cluster than kubectl's.
all:
  vars:
    ansible_connection: local
  hosts:
    staging:
      shop_namespace: shop-staging
      shop_replicas: 1
      shop_password: "{{ lookup('ansible.builtin.env', 'STAGING_PASSWORD', default=undef('set STAGING_PASSWORD')) }}"
    production:
      shop_namespace: shop-production
      shop_replicas: 2
      shop_password: "{{ lookup('ansible.builtin.env', 'PRODUCTION_PASSWORD', default=undef('set PRODUCTION_PASSWORD')) }}"
