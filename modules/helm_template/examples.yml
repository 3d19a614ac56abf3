- name: Render one template of a local chart
  kubego.core.helm_template:
    chart_ref: charts/shop
    values: {replicas: 3}
    show_only: [templates/deployment.yaml]
  register: rendered

- name: Write a repository's chart to files, as it renders for Kubernetes 1.33
  kubego.core.helm_template:
    chart_ref: shop
    chart_repo_url: https://charts.example.com
    chart_version: 1.4.0
    kube_version: "1.33"
    output_dir: rendered
