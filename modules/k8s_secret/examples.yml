- name: Give the database a password that is made once and then kept
  kubego.core.k8s_secret:
    name: db
    namespace: shop
    data: {username: shop}
    generate: [password]

- name: Store a certificate and its vaulted key
  kubego.core.k8s_secret:
    name: web-tls
    namespace: shop
    type: kubernetes.io/tls
    from_files: [tls.crt=web.pem, tls.key=web.key]

- name: Store a registry's login, for imagePullSecrets
  kubego.core.k8s_secret:
    name: registry
    namespace: shop
    type: kubernetes.io/dockerconfigjson
    data:
      .dockerconfigjson: "{{ {'auths': {'registry.example.com': {'username': 'shop', 'password': registry_password}}} | to_json }}"
