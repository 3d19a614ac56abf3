- name: Create a namespace
  kubego.core.k8s:
    kind: Namespace
    name: shop

- name: Apply a folder of manifests, wait for all of it, and delete what is no longer there
  kubego.core.k8s:
    src: manifests/
    namespace: shop
    apply: true
    prune_set: shop
    wait: true
    wait_strategy: all

- name: Remove all that the set holds
  kubego.core.k8s:
    state: absent
    namespace: shop
    prune_set: shop

- name: Render a template and apply it on the server
  kubego.core.k8s:
    template: deployment.yml.j2
    apply: true
    server_side_apply: {field_manager: ansible}

- name: Render every manifest in a folder of templates/
  kubego.core.k8s:
    template: shop/
    namespace: shop

- name: Add a label to an object that must already exist
  kubego.core.k8s:
    state: patched
    kind: ServiceAccount
    name: default
    namespace: shop
    definition:
      metadata:
        labels: {team: web}

- name: Annotate every Deployment of a team
  kubego.core.k8s:
    state: patched
    patch_all: true
    kind: Deployment
    namespace: shop
    label_selectors: [team=web]
    definition:
      metadata:
        annotations: {owner: web@example.com}

- name: Give a running Pod more memory
  kubego.core.k8s:
    kind: Pod
    name: db-0
    namespace: shop
    subresource: resize
    definition:
      spec:
        containers:
          - {name: db, resources: {requests: {memory: 2Gi}, limits: {memory: 2Gi}}}

- name: Delete Jobs by label, with their pods
  kubego.core.k8s:
    state: absent
    kind: Job
    namespace: shop
    label_selectors: [app=migrate]
    delete_options: {propagationPolicy: Background}
    wait: true

- name: Deploy, and roll the pods whose ConfigMaps or Secrets have changed
  kubego.core.k8s:
    src: manifests/
    namespace: shop
    apply: true
    restart_on_config: true

- name: Keep every module from deleting a claim, or its namespace
  kubego.core.k8s:
    state: patched
    kind: PersistentVolumeClaim
    name: orders
    namespace: shop
    definition:
      metadata:
        annotations: {kubego.core/protect: "true"}

- name: Leave the number of replicas to an autoscaler
  kubego.core.k8s:
    src: manifests/
    namespace: shop
    apply: true
    ignore_fields:
      - {kind: Deployment, name: web, paths: [spec.replicas]}
