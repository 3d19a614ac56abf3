- name: add
  setup:
    - sh: {script: rm -f config}
  args:
    path: ${dir}/config
    clusters: [{name: "fork${fork}", cluster: {server: "https://someone:${password}@api.example.com"}}]
    users:
      - {name: "fork${fork}", user: {token: "${password}"}}
      - {name: sso, user: {auth-provider: {name: oidc, config: {client-secret: "${password}-client", refresh-token: "${password}-refresh"}}}}
  keeps: [config]
