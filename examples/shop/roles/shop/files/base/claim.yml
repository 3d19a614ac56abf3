---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: orders
  annotations:
    kubego.core/protect: "true"
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 1Gi}
