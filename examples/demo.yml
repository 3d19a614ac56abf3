# `make demo` runs this on a throwaway cluster: as a preview, for real twice, and with other variables under a reviewed plan.
- name: Deploy a small shop
  hosts: localhost
  gather_facts: false
  vars:
    pods: true
    password: correct-horse
    max_upload: 1m
    cache_replicas: 1
  module_defaults:
    group/kubego.core.k8s:
      request_timeout: 30
  tasks:
    - name: Create the namespace
      kubego.core.k8s:
        kind: Namespace
        name: demo

    - name: Store a password, which the diff does not show
      kubego.core.k8s:
        kind: Secret
        name: shop
        namespace: demo
        definition:
          stringData:
            password: "{{ password }}"

    - name: Store a file of settings
      kubego.core.k8s:
        kind: ConfigMap
        name: web
        namespace: demo
        definition:
          data:
            shop.conf: |
              server {
                client_max_body_size {{ max_upload }};
              }

    - name: Deploy the web server and wait for its pods
      kubego.core.k8s:
        src: web.yml
        namespace: demo
        apply: true
        wait: "{{ pods }}"

    - name: Install a Helm chart, whose random password does not count as a change
      kubego.core.helm:
        name: cache
        namespace: demo
        chart_ref: ./charts/cache
        values:
          replicas: "{{ cache_replicas }}"
        wait: "{{ pods }}"

    - name: Read the pods
      kubego.core.k8s_info:
        kind: Pod
        namespace: demo
        label_selectors: [app=web]
      register: web

    - name: Show them
      ansible.builtin.debug:
        msg: "{{ web.resources | map(attribute='metadata.name') | zip(web.resources | map(attribute='status.phase')) | map('join', ' is ') }}"
