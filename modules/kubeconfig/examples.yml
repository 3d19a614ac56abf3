- name: Add a cluster, and switch to it
  kubego.core.kubeconfig:
    path: ~/.kube/config
    clusters:
      - name: staging
        cluster: {server: "https://staging.example.com:6443", certificate-authority: /etc/ssl/staging.pem}
    users:
      - name: deployer
        user: {token: "{{ deployer_token }}"}
        behavior: replace
    contexts:
      - name: staging
        context: {cluster: staging, user: deployer, namespace: shop}
    current_context: staging

- name: Write a copy without the administrator
  kubego.core.kubeconfig:
    path: ~/.kube/config
    dest: ~/shared/kubeconfig
    users:
      - {name: admin, behavior: remove}
