apiVersion: v2
name: tested
version: 0.1.0
