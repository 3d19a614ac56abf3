apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: stores.UNIQUE.example.com, labels: {test: UNIQUE}, creationTimestamp: null}
spec:
  group: UNIQUE.example.com
  scope: Namespaced
  preserveUnknownFields: false
  names: {kind: Store, plural: stores}
  versions:
    - name: v1
      served: true
      storage: true
      deprecated: false
      subresources: {status: {}}
      additionalPrinterColumns: [{name: Disks, type: string, jsonPath: .spec.disks, priority: 0}]
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                extra: {type: object, x-kubernetes-preserve-unknown-fields: true}
                disks:
                  type: array
                  items: {type: object, nullable: false, properties: {size: {type: integer}, class: {type: string, default: fast}}}
            status: {type: object}
status: {acceptedNames: {kind: "", plural: ""}, conditions: [], storedVersions: []}
---
apiVersion: UNIQUE.example.com/v1
kind: Store
metadata: {name: db, annotations: {}}
spec: {disks: [{size: 1}], extra: {empty: "", list: []}}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: web, labels: {}}
---
apiVersion: v1
kind: Secret
metadata: {name: web}
stringData: {password: hunter22}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: web}
data: {}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, creationTimestamp: null}
spec:
  replicas: 0
  minReadySeconds: 0
  strategy: {}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}, annotations: {}}
    spec:
      serviceAccountName: web
      hostNetwork: false
      tolerations: []
      nodeSelector: {}
      initContainers: [{name: init, image: "none.invalid:5000/init", args: []}]
      containers:
        - name: main
          image: none.invalid/none:1.0
          ports: [{containerPort: 80}, {containerPort: 53, protocol: UDP}]
          resources: {requests: {cpu: 0.5, memory: 1024Mi}, limits: {cpu: 1, memory: 1.5Gi}}
          securityContext: {allowPrivilegeEscalation: false, runAsUser: 0}
          readinessProbe: {httpGet: {port: 80}, initialDelaySeconds: 0}
          livenessProbe: {grpc: {port: 80}}
          volumeMounts: [{name: config, mountPath: /config, readOnly: false}]
          env:
            - {name: EMPTY, value: ""}
            - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: CPUS, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}
      volumes:
        - {name: config, configMap: {name: web}}
        - {name: scratch, emptyDir: {}}
        - {name: host, hostPath: {path: /tmp}}
        - name: all
          projected:
            sources: [{serviceAccountToken: {path: token}}, {downwardAPI: {items: [{path: name, fieldRef: {fieldPath: metadata.name}}]}}]
status: {}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec:
  selector: {matchLabels: {app: agent}}
  updateStrategy: {rollingUpdate: {maxUnavailable: 2}}
  template:
    metadata: {labels: {app: agent}}
    spec: {nodeSelector: {none: none}, containers: [{name: main, image: none.invalid/none:latest, resources: {}}]}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: backup}
spec:
  schedule: "@yearly"
  jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: none.invalid/none}]}}}}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec: {type: NodePort, selector: {app: web}, ports: [{name: http, port: 80}, {name: dns, port: 53, protocol: UDP, targetPort: dns}]}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: web}
spec: {podSelector: {}, ingress: [{}], egress: [{ports: [{port: 5432}]}]}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: web}
spec: {rules: [{host: "", http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}]}}]}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  maxReplicas: 3
  metrics: [{type: Resource, resource: {name: memory, target: {type: AverageValue, averageValue: 0.5Gi}}}]
  behavior: {scaleDown: {stabilizationWindowSeconds: 60}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web}
spec: {maxUnavailable: 0, selector: {matchLabels: {app: web}}}
---
apiVersion: v1
kind: LimitRange
metadata: {name: limits}
spec: {limits: [{type: Container, max: {cpu: 2.0}}]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: web}
rules: [{apiGroups: [""], resources: [pods], verbs: [get], resourceNames: []}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: web}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: web}
subjects: [{kind: User, name: someone}, {kind: ServiceAccount, name: web, apiGroup: ""}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: UNIQUE, labels: {test: UNIQUE}}
rules: []
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: UNIQUE, labels: {test: UNIQUE}}
provisioner: example.com/none
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: UNIQUE, labels: {test: UNIQUE}}
value: 0
globalDefault: false
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: UNIQUE, labels: {test: UNIQUE}}
webhooks:
  - name: none.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig: {service: {name: web, namespace: UNIQUE}}
    rules: [{apiGroups: [none.example.com], apiVersions: [v1], operations: [CREATE], resources: [nones]}]
---
# Immutable for the most part
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 0
  serviceName: db
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec: {containers: [{name: main, image: none.invalid/none}]}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1024Mi}}}}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {storageClassName: "", accessModes: [ReadWriteOnce], resources: {requests: {storage: 0.5Gi}}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: migrate}
spec: {parallelism: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: none.invalid/none}]}}}
