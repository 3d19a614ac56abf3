namespace: example
name: platform
version: 0.1.0
description: Manages a custom resource and a REST API, as an example of modules written in Go
readme: README.md
authors:
  - The kubego.core maintainers
license:
  - Apache-2.0
