resources: [objects.yaml]
configMapGenerator:
  - {name: app, literals: ["sum={{ 6 * 7 }}"]}
