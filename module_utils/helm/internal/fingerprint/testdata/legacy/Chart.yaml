apiVersion: v1
name: legacy
version: 0.1.0
