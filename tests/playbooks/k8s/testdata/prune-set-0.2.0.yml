# A prune_set as kubego.core 0.2.0 stored it, less the fields that the server assigns. Do not edit.
---
apiVersion: v1
kind: Secret
metadata:
  annotations:
    applyset.kubernetes.io/additional-namespaces: default
    applyset.kubernetes.io/contains-group-kinds: ClusterRole.rbac.authorization.k8s.io,ConfigMap,Role.rbac.authorization.k8s.io
    applyset.kubernetes.io/tooling: kubego/v1
  labels:
    applyset.kubernetes.io/id: applyset-OzrLHAJ2udI5XSVvSR1ovXtCDYt-6OVkbvnbvTy_g-U-v1
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:applyset.kubernetes.io/additional-namespaces: {}
          f:applyset.kubernetes.io/contains-group-kinds: {}
          f:applyset.kubernetes.io/tooling: {}
        f:labels:
          .: {}
          f:applyset.kubernetes.io/id: {}
      f:type: {}
    manager: kubego
    operation: Update
    time: '2026-12-25T22:02:25Z'
  name: shop
  namespace: released-set
type: Opaque
---
apiVersion: v1
data:
  a: '1'
kind: ConfigMap
metadata:
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: '{"apiVersion":"v1","data":{"a":"1"},"kind":"ConfigMap","metadata":{"labels":{"applyset.kubernetes.io/part-of":"applyset-OzrLHAJ2udI5XSVvSR1ovXtCDYt-6OVkbvnbvTy_g-U-v1"},"name":"dropped","namespace":"released-set"}}'
  labels:
    applyset.kubernetes.io/part-of: applyset-OzrLHAJ2udI5XSVvSR1ovXtCDYt-6OVkbvnbvTy_g-U-v1
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        .: {}
        f:a: {}
      f:metadata:
        f:annotations:
          .: {}
          f:kubectl.kubernetes.io/last-applied-configuration: {}
        f:labels:
          .: {}
          f:applyset.kubernetes.io/part-of: {}
    manager: kubego
    operation: Update
    time: '2026-12-25T22:02:25Z'
  name: dropped
  namespace: released-set
---
apiVersion: v1
data:
  a: '1'
kind: ConfigMap
metadata:
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: '{"apiVersion":"v1","data":{"a":"1"},"kind":"ConfigMap","metadata":{"labels":{"applyset.kubernetes.io/part-of":"applyset-OzrLHAJ2udI5XSVvSR1ovXtCDYt-6OVkbvnbvTy_g-U-v1"},"name":"kept","namespace":"released-set"}}'
  labels:
    applyset.kubernetes.io/part-of: applyset-OzrLHAJ2udI5XSVvSR1ovXtCDYt-6OVkbvnbvTy_g-U-v1
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        .: {}
        f:a: {}
      f:metadata:
        f:annotations:
          .: {}
          f:kubectl.kubernetes.io/last-applied-configuration: {}
        f:labels:
          .: {}
          f:applyset.kubernetes.io/part-of: {}
    manager: kubego
    operation: Update
    time: '2026-12-25T22:02:25Z'
  name: kept
  namespace: released-set
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: '{"apiVersion":"rbac.authorization.k8s.io/v1","kind":"Role","metadata":{"labels":{"applyset.kubernetes.io/part-of":"applyset-OzrLHAJ2udI5XSVvSR1ovXtCDYt-6OVkbvnbvTy_g-U-v1"},"name":"reader","namespace":"default"}}'
  labels:
    applyset.kubernetes.io/part-of: applyset-OzrLHAJ2udI5XSVvSR1ovXtCDYt-6OVkbvnbvTy_g-U-v1
  managedFields:
  - apiVersion: rbac.authorization.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:kubectl.kubernetes.io/last-applied-configuration: {}
        f:labels:
          .: {}
          f:applyset.kubernetes.io/part-of: {}
    manager: kubego
    operation: Update
    time: '2026-12-25T22:02:25Z'
  name: reader
  namespace: default
rules: null
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: '{"apiVersion":"rbac.authorization.k8s.io/v1","kind":"ClusterRole","metadata":{"labels":{"applyset.kubernetes.io/part-of":"applyset-OzrLHAJ2udI5XSVvSR1ovXtCDYt-6OVkbvnbvTy_g-U-v1"},"name":"released-set"}}'
  labels:
    applyset.kubernetes.io/part-of: applyset-OzrLHAJ2udI5XSVvSR1ovXtCDYt-6OVkbvnbvTy_g-U-v1
  managedFields:
  - apiVersion: rbac.authorization.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:kubectl.kubernetes.io/last-applied-configuration: {}
        f:labels:
          .: {}
          f:applyset.kubernetes.io/part-of: {}
    manager: kubego
    operation: Update
    time: '2026-12-25T22:02:25Z'
  name: released-set
rules: null
