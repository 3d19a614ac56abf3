- hosts: localhost
  gather_facts: false
  roles:
    - {role: probe, vars: {expected: false}}
    - {role: probe, vars: {expected: true}, diff: false}
  tasks:
    - contract: {vaulted: "{{ vaulted }}"}
      register: found
    - assert:
        that:
          - found.unresolved == []
          - found.transferred
          - found.check_mode is false
          - found.decrypted == "plain text"
          - "'k8s' in found.routed"
          - not found.may_set_diff

    - contract:
      diff: false
      register: found
      failed_when: not found.may_set_diff
    - diff: false
      block:
        - block:
            - include_role: {name: probe}
              vars: {expected: true}
    - include_role: {name: probe, apply: {diff: false}}
      vars: {expected: true}
    - import_role: {name: probe}
      diff: false
      vars: {expected: true}
    - include_role: {name: probe}
      vars: {expected: false}
    - import_role: {name: probe}
      vars: {expected: false}
    - command: "true"
      notify: handler

    - kubego.core.kubeconfig: {path: "{{ vaulted }}.config", contexts: [{name: hidden at -v, context: {cluster: a}}]}
      async: 120
      poll: 1
  handlers:
    - name: handler
      contract:
      register: found
      failed_when: found.may_set_diff

- hosts: localhost
  gather_facts: false
  diff: false
  roles:
    - {role: probe, vars: {expected: true}}
