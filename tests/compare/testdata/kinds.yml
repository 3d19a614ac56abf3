# What TestRandomEdits makes its definitions from. Nothing here runs a pod or matches a request.
#
#   +field:        may be left out, or be null
#   !any [a, b]    is one of these
#   [a, b]         has any of these items, in any order; !first always has the first, and !all has all
#   !repeat item   has the merge key of another item
#
# `others` are JSON patch operations, of which someone else applies one now and then.
parts:
  - &text !any [a, b, ""]
  - &words {+one: *text, +two: *text, +example.com/three: !any [a, b]}
  - &metadata {+labels: *words, +annotations: *words}
  - &selector {+matchLabels: {+app: !any [a, b], +tier: a}, +matchExpressions: [{key: zone, operator: In, values: !first [a, b]}]}
  - &resources {+limits: {+cpu: !any [1, 1500m], +memory: !any [1Gi, 2048Mi]}, +requests: {+cpu: !any [0.5, 100m]}}
  - &probe !any [{exec: {command: !first [ls, /]}, +periodSeconds: !any [5, 10]}, {httpGet: {port: !any [80, web], +path: /up}}, {tcpSocket: {port: 80}}]
  - &env
    - {name: A, +value: *text}
    - !repeat {name: A, value: !any [c, d]}
    - !any [{name: B, value: b}, {name: B, valueFrom: !any [{fieldRef: {fieldPath: metadata.name}}, {secretKeyRef: {name: s, key: k, +optional: !any [true, false]}}]}]
    - {name: C, value: $(A)}
  - &containers !first
    - name: app
      image: !any ["pause:1", "pause:2"]
      +args: [--a, --b]
      +env: *env
      +envFrom: [{configMapRef: {name: a}, +prefix: A_}, {secretRef: {name: b}}]
      +ports:
        - {name: web, containerPort: 80, +hostIP: 127.0.0.1}
        - {name: dns-tcp, containerPort: 53, protocol: TCP}
        - !repeat {name: dns, containerPort: 53, protocol: UDP, +hostIP: 127.0.0.1}
      +resources: *resources
      +readinessProbe: *probe
      +securityContext: {+runAsUser: !any [0, 1000], +privileged: !any [true, false], +capabilities: {+drop: [ALL, NET_RAW]}}
      +volumeMounts: [{name: data, mountPath: /a, +readOnly: !any [true, false]}, {name: data, mountPath: /b, +subPath: *text}]
    - {name: helper, image: "pause:1", +env: *env, +resources: *resources}
  - &pod
    metadata: {labels: {app: a, +tier: *text}, +annotations: *words}
    spec:
      containers: *containers
      nodeSelector: {example.com/none: none, +disk: *text}
      volumes: !first
        - !any [{name: data, emptyDir: {+medium: Memory}}, {name: data, configMap: {name: c, +items: [{key: a, path: a}, {key: b, path: b}]}}]
        - {name: more, secret: {secretName: !any [a, b]}}
      +initContainers: [{name: first, image: "pause:1", +env: *env}, {name: second, image: "pause:1"}]
      +hostAliases: [{ip: 192.0.2.1, hostnames: !first [a, b]}, !repeat {ip: 192.0.2.1, hostnames: !first [c, d]}, {ip: 192.0.2.2, hostnames: !all [e]}]
      +imagePullSecrets: [{name: a}, {name: b}]
      +tolerations: [{key: a, operator: Exists, +effect: NoSchedule}, {key: b, +value: *text}]
      # The second alone would be an edit of the first, and no repeat.
      +topologySpreadConstraints: !first
        - {topologyKey: zone, whenUnsatisfiable: DoNotSchedule, maxSkew: !any [1, 2]}
        - !repeat {topologyKey: zone, whenUnsatisfiable: ScheduleAnyway, maxSkew: !any [1, 2], +labelSelector: *selector}
  - &othersOfPods
    - {op: add, path: /spec/template/spec/containers/-, value: {name: sidecar, image: pause}}
    - {op: add, path: /spec/template/spec/containers/0/env/-, value: {name: THEIRS, value: x}}
    - {op: add, path: /spec/template/spec/containers/0/env/0, value: {name: THEIRS_FIRST, value: x}}
    - {op: add, path: /spec/template/spec/containers/0/ports/-, value: {name: theirs, containerPort: 9090}}
    - {op: add, path: /spec/template/spec/containers/0/image, value: drifted}
    - {op: add, path: /spec/template/spec/tolerations/-, value: {key: theirs, operator: Exists}}
    - {op: add, path: /spec/template/metadata/annotations/theirs, value: x}
    - {op: remove, path: /spec/template/spec/containers/0/resources}
    - {op: add, path: /spec/template/spec/volumes/0, value: {name: theirs, emptyDir: {}}}
    - {op: add, path: /spec/strategy/rollingUpdate/maxUnavailable, value: 3}
  - &backend {service: {name: web, port: !any [{number: 80}, {name: web}]}}
  - &rule {apiGroups: !all [none.example.com], resources: !first [as, bs], verbs: !first [get, list], +resourceNames: [a, b]}

kinds:
  - object: {apiVersion: v1, kind: ConfigMap, metadata: {+labels: *words, +annotations: *words}, +data: {+a: *text, +b: *text, +c: "1"}, +binaryData: {+d: !any [/w==, /g==]}}
    others: [{op: add, path: /data/theirs, value: x}, {op: add, path: /data/a, value: drifted}]
  - object: {apiVersion: v1, kind: Secret, metadata: *metadata, +data: {+a: !any [YQ==, Yg==], +b: YQ==}, +stringData: {+b: *text, +c: *text}}
    others: [{op: add, path: /data/theirs, value: eA==}, {op: add, path: /data/c, value: eA==}]
  - object:
      apiVersion: v1
      kind: Service
      metadata: *metadata
      spec:
        +type: !any [ClusterIP, NodePort]
        +selector: {+app: !any [b, c], +tier: b}
        +sessionAffinity: !any [None, ClientIP]
        ports: !first
          - {name: web, port: !any [80, 81], +targetPort: !any [8080, web], +appProtocol: http}
          - {name: dns-tcp, port: 53, protocol: TCP, +targetPort: !any [1053, 2053]}
          - !repeat {name: dns, port: 53, protocol: UDP, +targetPort: !any [1053, 2053]}
    others: [{op: add, path: /spec/ports/-, value: {name: theirs, port: 9090}}, {op: add, path: /spec/ports/0/targetPort, value: 7}]
  - object: {apiVersion: v1, kind: ServiceAccount, metadata: *metadata, +secrets: [{name: a}, {name: b}], +imagePullSecrets: [{name: a}, {name: b}], +automountServiceAccountToken: !any [true, false]}
    others: [{op: add, path: /secrets/-, value: {name: theirs}}, {op: add, path: /imagePullSecrets/-, value: {name: theirs}}]
  - object: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: *metadata, spec: {accessModes: !all [ReadWriteOnce], resources: {requests: {storage: !any [1Gi, 1024Mi]}}, +volumeMode: Filesystem}}
  - object:
      apiVersion: v1
      kind: Pod
      metadata: *metadata
      spec: {schedulerName: none, automountServiceAccountToken: false, +activeDeadlineSeconds: !any [9000, 8000], containers: !all [{name: app, image: !any ["pause:1", "pause:2"]}]}
  - object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: *metadata
      spec:
        paused: true
        +replicas: !any [0, 1, 2]
        +strategy: !any [{type: Recreate}, {+type: RollingUpdate, +rollingUpdate: {+maxSurge: !any [1, 50%]}}]
        selector: {matchLabels: {app: a}}
        template: *pod
    others: *othersOfPods
  - object:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: *metadata
      spec:
        replicas: 0
        +updateStrategy: !any [{type: OnDelete}, {type: RollingUpdate, +rollingUpdate: {partition: !any [0, 1]}}]
        selector: {matchLabels: {app: a}}
        template: *pod
        volumeClaimTemplates: !all [{metadata: {name: claim}, spec: {accessModes: !all [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]
    others: *othersOfPods
  - object: {apiVersion: apps/v1, kind: DaemonSet, metadata: *metadata, spec: {+minReadySeconds: !any [0, 5], selector: {matchLabels: {app: a}}, template: *pod}}
    others: *othersOfPods
  - object:
      apiVersion: batch/v1
      kind: Job
      metadata: *metadata
      spec: {suspend: true, +parallelism: !any [0, 2], +backoffLimit: !any [0, 3], completions: 5, template: {spec: {restartPolicy: Never, containers: !all [{name: app, image: pause}]}}}
  - object:
      apiVersion: batch/v1
      kind: CronJob
      metadata: *metadata
      spec:
        suspend: true
        schedule: !any ["@daily", "@hourly"]
        jobTemplate: {+metadata: *metadata, spec: {template: {spec: {restartPolicy: Never, containers: *containers, volumes: !all [{name: data, emptyDir: {}}]}}}}
    others: [{op: add, path: /spec/jobTemplate/spec/template/spec/containers/0, value: {name: sidecar, image: pause}}]
  - object:
      apiVersion: networking.k8s.io/v1
      kind: Ingress
      metadata: *metadata
      spec:
        defaultBackend: !any [*backend, {resource: {kind: Bucket, name: a}}]
        +tls: [{hosts: [a.example.com, b.example.com], +secretName: !any [a, b]}]
        +rules: [{+host: a.example.com, http: {paths: !first [{path: /, pathType: Prefix, backend: *backend}, {path: /b, pathType: Exact, backend: *backend}]}}, {host: b.example.com}]
    others: [{op: add, path: /spec/rules/-, value: {host: theirs.example.com}}]
  - object:
      apiVersion: networking.k8s.io/v1
      kind: NetworkPolicy
      metadata: *metadata
      spec: {+podSelector: *selector, +policyTypes: [Ingress, Egress], +ingress: [{+from: [{podSelector: *selector}], +ports: [{port: 53, +protocol: TCP}, !repeat {port: 53, protocol: UDP}]}, {}]}
    others: [{op: add, path: /spec/podSelector/matchLabels/theirs, value: x}]
  - object:
      apiVersion: policy/v1
      kind: PodDisruptionBudget
      metadata: *metadata
      spec: !any [{minAvailable: !any [0, 50%], +selector: *selector}, {maxUnavailable: 1, +selector: *selector}]
    others: [{op: add, path: /spec/selector/matchLabels/theirs, value: x}]
  - object:
      apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: *metadata
      spec:
        scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: none}
        maxReplicas: !any [3, 4]
        +minReplicas: !any [1, 2]
        +metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: !any [50, 80]}}}, {type: Resource, resource: {name: memory, target: {type: AverageValue, averageValue: 1024Mi}}}]
        +behavior: {+scaleDown: {+stabilizationWindowSeconds: !any [0, 60]}}
  - object: {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: *metadata, +rules: [*rule, *rule]}
    others: [{op: add, path: /rules/0/verbs/-, value: watch}]
  - object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata: *metadata
      roleRef: {+apiGroup: rbac.authorization.k8s.io, kind: Role, name: none}
      +subjects: [{kind: User, name: a}, !repeat {kind: Group, name: a}, {kind: ServiceAccount, name: b, +namespace: default}]
    others: [{op: add, path: /subjects/-, value: {kind: User, name: theirs}}]
  - object:
      apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingWebhookConfiguration
      metadata: *metadata
      +webhooks:
        - name: a.example.com
          sideEffects: None
          admissionReviewVersions: !all [v1]
          clientConfig: !any [{url: "https://127.0.0.1:1"}, {service: {name: none, namespace: none, +port: !any [443, 8443]}}]
          +objectSelector: *selector
          +matchConditions: [{name: a, expression: !any ["true", "false"]}, {name: b, expression: "true"}]
        - {name: b.example.com, sideEffects: None, admissionReviewVersions: !all [v1], clientConfig: {url: "https://127.0.0.1:1"}, +timeoutSeconds: !any [5, 10]}
    others: [{op: add, path: /webhooks/0/timeoutSeconds, value: 7}]
  - object:
      apiVersion: (group)/v1
      kind: Gadget
      metadata: *metadata
      spec:
        +size: !any [0, 1, 2.5]
        +free: !any [text, false, {+a: *text, +b: {+c: !any [1, 2]}}, [1, 2]]
        +selector: *selector
        +containers: [{name: a, +env: *env}, !repeat {name: a, +image: *text}]
        +typed: {+mode: !any [fast, slow], +count: !any [0, 1], +ports: [{name: a, +port: !any [1, 2]}, {name: b, +port: 3}]}
    others: [{op: add, path: /spec/theirs, value: x}, {op: add, path: /spec/free/theirs, value: x}, {op: add, path: /spec/typed/ports/-, value: {name: theirs}}]
