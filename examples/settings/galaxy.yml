namespace: example
name: settings
version: 0.1.0
description: Reads and edits settings in JSON files, as an example of modules written in Go
readme: README.md
authors:
  - The kubego.core maintainers
license:
  - Apache-2.0
