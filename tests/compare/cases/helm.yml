- module_defaults:
    kubernetes.core.helm: {name: shop, namespace: "{{ ns }}", chart_ref: ./helm/app}
    kubernetes.core.helm_info: {name: shop, namespace: "{{ ns }}"}
  block:
    - name: info on a missing release
      kubernetes.core.helm_info: {}

    - name: check an install
      kubernetes.core.helm: {}
      check_mode: true

    - name: install with every kind of values
      kubernetes.core.helm:
        values_files: [helm/values.yml]
        values: {a: dict, b: dict}
        set_values: [{value: a=set}, {value: d=1, value_type: string}]

    - name: upgrade
      kubernetes.core.helm: {values: {a: 2}, wait: true}

    - name: unchanged
      kubernetes.core.helm: {values: {a: 2}}

    - name: a set value is added
      kubernetes.core.helm: {values: {a: 2}, set_values: [{value: e=1}]}
      check_mode: true

    - name: reuse values
      kubernetes.core.helm: {values: {b: 3}, reuse_values: true, reset_values: false}

    - name: force
      kubernetes.core.helm: {values: {b: 3}, force: true}

    - name: info
      kubernetes.core.helm_info: {}

    - name: info with defaults
      kubernetes.core.helm_info: {get_all_values: true}

    - name: info in another state
      kubernetes.core.helm_info: {release_state: [failed]}

    - name: uninstall and keep the history
      kubernetes.core.helm: {state: absent, purge: false}

    - name: info on an uninstalled release
      kubernetes.core.helm_info: {release_state: [uninstalled]}

    - name: uninstall again
      kubernetes.core.helm: {state: absent}

    - name: reinstall
      kubernetes.core.helm: {}

    - name: uninstall
      kubernetes.core.helm: {state: absent}

    - name: "fails: no such chart"
      kubernetes.core.helm: {chart_ref: ./nope}

    - name: "fails: two timeouts"
      kubernetes.core.helm: {timeout: 1m, wait_timeout: 1m}
