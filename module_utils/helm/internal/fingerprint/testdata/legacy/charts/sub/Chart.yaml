{apiVersion: v1, name: sub, version: 0.1.0}
