- name: Get a token that lasts ten minutes
  kubego.core.k8s_token:
    name: deployer
    namespace: shop
    expiration_seconds: 600
  register: deployer

- name: Get a token for another service
  kubego.core.k8s_token:
    name: deployer
    namespace: shop
    audiences: [vault.example.com]
  register: for_vault
