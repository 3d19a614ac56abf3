name: greeter
version: 0.1.0
description: Greets
command: echo hello
