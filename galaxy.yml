namespace: kubego
name: core
version: 0.6.0
description: Kubernetes and Helm modules as static Go binaries, in place of kubernetes.core
readme: README.md
authors:
  - The kubego.core maintainers
license:
  - Apache-2.0
tags:
  - cloud
  - infrastructure
  - kubernetes
  - helm
build_ignore:
  - .ci
  - .gitignore
  - .golangci.yml
  - .mypy_cache
  - .ruff_cache
  - build
  - dist
  - tests
  - "*_test.go"
  - "*/testdata"
