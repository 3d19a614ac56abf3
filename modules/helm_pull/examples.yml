- name: Download a chart's archive
  kubego.core.helm_pull:
    chart_ref: shop
    repo_url: https://charts.example.com
    chart_version: 1.4.0
    destination: vendor

- name: Unpack a chart from a registry
  kubego.core.helm_pull:
    chart_ref: oci://registry.example.com/charts/shop
    chart_version: 1.4.0
    untar_chart: true
    destination: vendor
