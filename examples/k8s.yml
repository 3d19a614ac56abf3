# The demo's containers as hosts: ansible -i examples/k8s.yml namespace_demo_pods -m raw -a hostname
plugin: kubego.core.k8s
connections:
  - name: local
    namespaces: [demo]
field_selectors: [status.phase=Running]
