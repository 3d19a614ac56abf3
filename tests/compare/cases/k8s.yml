- module_defaults:
    kubernetes.core.k8s: {namespace: "{{ ns }}", hidden_fields: [metadata.managedFields]}
  vars:
    app: {apiVersion: v1, kind: ConfigMap, metadata: {name: app, labels: {tier: web}}, data: {a: "1"}}
    web:
      kind: Deployment
      metadata: {name: web}
      spec:
        selector: {matchLabels: {app: web}}
        template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: nginx}]}}
  block:
    - {name: create in check mode, check_mode: true, kubernetes.core.k8s: {definition: "{{ app }}"}}
    - {name: create, kubernetes.core.k8s: {definition: "{{ app }}"}}
    - {name: unchanged, kubernetes.core.k8s: {definition: "{{ app }}"}}
    - {name: patch, kubernetes.core.k8s: {kind: cm, name: app, definition: {data: {a: "2", b: "3"}}}}
    - {name: replace, kubernetes.core.k8s: {definition: "{{ app }}", force: true}}
    - {name: apply, kubernetes.core.k8s: {definition: "{{ app }}", apply: true}}
    - {name: applied, kubernetes.core.k8s: {definition: "{{ app }}", apply: true}}
    - name: apply a new Secret
      kubernetes.core.k8s: {kind: Secret, name: db, apply: true, definition: {stringData: {password: hunter2}}}
    - name: apply a new object on the server
      kubernetes.core.k8s: {kind: ConfigMap, name: ssa, apply: true, server_side_apply: {field_manager: one}, definition: {data: {a: "1"}}}
    - name: "fails: a conflict"
      kubernetes.core.k8s: {kind: ConfigMap, name: ssa, apply: true, server_side_apply: {field_manager: two}, definition: {data: {a: "2"}}}
    - {name: create with a hash, kubernetes.core.k8s: {kind: Secret, name: app, append_hash: true, definition: {data: {k: dg==}}}}
    - {name: create and wait, kubernetes.core.k8s: {definition: "{{ web }}", wait: true, wait_sleep: 1}}
    - {name: several, kubernetes.core.k8s: {definition: ["{{ app }}", {kind: ServiceAccount, metadata: {name: runner}}]}}
    - {name: none, kubernetes.core.k8s: {definition: "---\n"}}
    - {name: filtered, kubernetes.core.k8s: {definition: "{{ app }}", label_selectors: [tier=db]}}
    - {name: patched and missing, kubernetes.core.k8s: {kind: ConfigMap, name: missing, state: patched}}
    - {name: past an error, kubernetes.core.k8s: {continue_on_error: true, definition: [{kind: Nonesuch, metadata: {name: x}}, "{{ app }}"]}}
    - {name: "fails: an invalid name", kubernetes.core.k8s: {kind: ConfigMap, name: Not_Valid}}
    - {name: "fails: forbidden", kubernetes.core.k8s: {kind: ConfigMap, name: app, impersonate_user: nobody}}
    - {name: "fails: exclusive options", kubernetes.core.k8s: {kind: ConfigMap, name: a, generate_name: a}}
    - {name: "fails: a bad choice", kubernetes.core.k8s: {kind: ConfigMap, name: a, state: gone}}
    - name: "fails: a timeout"
      kubernetes.core.k8s: {definition: "{{ app }}", wait: true, wait_timeout: 1, wait_sleep: 1, wait_condition: {type: Ready}}
    - {name: delete by selector, kubernetes.core.k8s: {state: absent, kind: ConfigMap, label_selectors: [tier=web]}}
    - {name: delete by name, kubernetes.core.k8s: {state: absent, kind: ConfigMap, name: ssa, wait: true}}
    - {name: already deleted, kubernetes.core.k8s: {state: absent, kind: ConfigMap, name: ssa}}
    - {name: delete all, kubernetes.core.k8s: {state: absent, kind: Secret, delete_all: true}}
    - {name: all already deleted, kubernetes.core.k8s: {state: absent, kind: Secret, delete_all: true}}
