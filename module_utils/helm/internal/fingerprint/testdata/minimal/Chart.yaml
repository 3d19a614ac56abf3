apiVersion: v2
name: minimal
version: 0.1.0
