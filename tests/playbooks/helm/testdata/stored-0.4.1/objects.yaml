apiVersion: v1
items:
- apiVersion: v1
  data:
    password: aHZ5eGZBTGtxU0Nm
  kind: Secret
  metadata:
    annotations:
      meta.helm.sh/release-name: shop
      meta.helm.sh/release-namespace: stored-secret
    labels:
      app.kubernetes.io/managed-by: Helm
    name: db
    namespace: stored-secret
  type: Opaque
- apiVersion: v1
  data:
    release: SDRzSUFBQUFBQUFDLzVSU1cyL2FUQkQ5SzlaOHI0YjRFc2pIU24wSWJqQkxFeUlDQVV4ZFZXdDdmUkY3cTNjeG9SSC92VElVMmtwOTZadG5mUGJNbVhQbUhRVGhGQkRvVWlxd29SSzVCUFFPZVZWcjh6V2ppc2tEelFDQjUzajlqdXQxZkhmaCtNaTVRejIzMi9jSC9kdGJ2L2YvQm14ZzVCOGZaSlJSYzRLZUNwM1dsVEtWRklBQUMyMElZMVlxdVdwQllJTTJ4T3cwSUxpT09OcVFscVEyclZ4T0RjbUlJZTMzbndzMXROWm5VcmZyZEIyd2dhaHFlVzAyWHN2RFpMb0ZKSGFNMldBb1Y0d1lxZ0Y5dnBKZG16ZWFwalUxM1FQaHJKVjltZ25VMXdhSGpPT3cxMlRCdlV6Q1FVUDg1UjRIRSs5cGpndk1waXp5Snl3TGNQSElKaXdKbDJYcXZlNFdmR1EyNitrK1drMFpEaWJicU1JS2o5MUJ3RWQ3c3R5d1ZFeFY0dDMyOFRoNkM3aFJDWi8xOGVnbjE3MHltL1ZMdVFsSFRyU1FCZlY2WmJKNjdlUHdwY3BuNm5zMm5xaUVady9SK3FWOExtU0J4OE15OWFkKzRrKzJ6OVh3amg2R2gyalYyODVXYjNzU1BoUlBDMXprYStmVGVaZmxiaE1NQi9sTWZvRGpGeHNhd25hdEkyZUxkRnBTVGk1VlhySExyNk1ObklncXA5b0FnazZuRTR2L3JMbmMxU2xGVmh2SXpWK05qTVd2VEpEVnVMSFlWaUpEMXZ3RWljVWxYV1M5dDNrZ0swdU9zZENtcmtUeHNlM0h3cklVMFhvdjZ3eFpaWE40eSs4ZnQ5L21RUjZMMzIvQXRVK0Jha1hTMDRrWVdkT3NjMVlDeHg4QkFBRC8vMnlheFFNTUF3QUE=
  kind: Secret
  metadata:
    labels:
      kubego.core/answers: 1.fb5019bc913cdcb1b828fa8ad3d60485d19ae859
      kubego.core/chart: 1.dcacdcaba7e6e51e7b2cf9950500c5d1d00bb9c5.f2e42e0b
      modifiedAt: "1798686471"
      name: shop
      owner: helm
      status: deployed
      version: "1"
    name: sh.helm.release.v1.shop.v1
    namespace: stored-secret
  type: helm.sh/release.v1
kind: List
