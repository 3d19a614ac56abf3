---
apiVersion: v1
kind: LimitRange
metadata:
  name: shop
spec:
  limits:
    - type: Container
      defaultRequest: {cpu: 10m, memory: 16Mi}
      default: {memory: 64Mi}
