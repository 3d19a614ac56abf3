- name: create
  kubernetes.core.k8s_service: &web
    {name: web, namespace: "{{ ns }}", selector: {app: web}, ports: [{name: http, port: 80}]}

- name: create again
  kubernetes.core.k8s_service: *web

- name: options over a definition
  kubernetes.core.k8s_service:
    name: web
    namespace: "{{ ns }}"
    selector: {app: option}
    ports: [{name: https, port: 443}]
    definition:
      metadata: {name: other, labels: {a: b}}
      spec: {selector: {app: definition, tier: front}, ports: [{name: alt, port: 8080}]}

- name: a definition alone
  kubernetes.core.k8s_service:
    name: plain
    namespace: "{{ ns }}"
    definition: {spec: {type: ClusterIP, selector: {app: web}, ports: [{port: 80}]}}

- name: apply
  kubernetes.core.k8s_service: {name: applied, namespace: "{{ ns }}", apply: true, ports: [{port: 80}]}

- name: force
  kubernetes.core.k8s_service: {name: applied, namespace: "{{ ns }}", force: true, ports: [{port: 81}]}

- name: merge_type
  kubernetes.core.k8s_service: {name: applied, namespace: "{{ ns }}", merge_type: [merge], ports: [{port: 82}]}

- name: delete
  kubernetes.core.k8s_service: {name: web, namespace: "{{ ns }}", state: absent}

- name: delete again
  kubernetes.core.k8s_service: {name: web, namespace: "{{ ns }}", state: absent}
