- name: Deploy a chart from a repository, and roll back if it does not come up
  kubego.core.helm:
    name: shop
    namespace: shop
    create_namespace: true
    chart_ref: shop
    chart_repo_url: https://charts.example.com
    chart_version: 1.4.0
    values:
      replicas: 3
    atomic: true

- name: Deploy a local chart, undo edits by hand, and get past a killed run
  kubego.core.helm:
    name: shop
    namespace: shop
    chart_ref: ./charts/shop
    values_files: [values/production.yml]
    set_values:
      - {value: image.tag=1.10, value_type: string}
    repair_drift: true
    recover_pending: 15m

- name: Upgrade an operator with its CRDs, by server-side apply
  kubego.core.helm:
    name: operator
    namespace: operators
    chart_ref: ./charts/operator
    upgrade_crds: true
    server_side: true

- name: Roll the pods when a Secret that they use has changed, also one from outside the chart
  kubego.core.helm:
    name: shop
    namespace: shop
    chart_ref: ./charts/shop
    restart_on_config: true

- name: Undo edits by hand, but leave the number of replicas to an autoscaler
  kubego.core.helm:
    name: shop
    namespace: shop
    chart_ref: ./charts/shop
    repair_drift: true
    ignore_fields: [spec.replicas]

- name: Uninstall a release
  kubego.core.helm:
    name: shop
    namespace: shop
    state: absent
    wait: true
