apiVersion: v2
name: db
version: 0.2.0
dependencies: [{name: leaf, version: 0.1.0}]
