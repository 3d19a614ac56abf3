apiVersion: v2
name: umbrella
version: 0.1.0
dependencies:
  - name: db
    version: 0.x
    repository: https://example.com/charts
    alias: store
    import-values: [{child: shared, parent: imported}, data]
  - {name: cache, version: 0.1.0, condition: cache.enabled, tags: [extras, fast]}
