- name: Deploy a platform, and uninstall the releases that have left the list
  kubego.core.helm_releases:
    namespace: shop
    create_namespace: true
    chart_repo_url: https://charts.example.com
    wait: true
    prune_set: platform
    releases:
      - {name: database, chart_ref: postgresql, chart_version: 16.2.0, values_files: [database.vault.yml]}
      - {name: cache, chart_ref: redis, chart_version: 20.1.0}
      - name: web
        chart_ref: shop
        chart_version: 1.4.0
        values: {replicas: 3}
        atomic: true
        needs: [database, cache]

- name: Install one chart for each tenant, four at a time
  kubego.core.helm_releases:
    chart_ref: ./charts/tenant
    create_namespace: true
    concurrency: 4
    releases:
      - {name: tenant, namespace: north}
      - {name: tenant, namespace: south}

- name: Uninstall releases, each before those that it needs
  kubego.core.helm_releases:
    namespace: shop
    state: absent
    wait: true
    releases:
      - {name: database}
      - {name: web, needs: [database]}
