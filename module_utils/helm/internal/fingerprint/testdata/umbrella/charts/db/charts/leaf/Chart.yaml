{apiVersion: v2, name: leaf, version: 0.1.0, type: library}
