---
- name: Have a database, and wait until its operator has made it
  example.platform.database:
    name: shop
    namespace: shop
    version: 17
    storage: 5GB
    wait: true
