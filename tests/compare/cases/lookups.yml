- name: "setup: two ConfigMaps"
  ansible.builtin.shell: |
    {{ kubectl }} -n {{ ns }} create configmap a --from-literal 'sum={{ "{{ 6 * 7 }}" }}'
    {{ kubectl }} -n {{ ns }} create configmap b
    {{ kubectl }} -n {{ ns }} label configmap b tier=web

- name: k8s
  ansible.builtin.debug:
    msg:
      by name: "{{ lookup('kubernetes.core.k8s', kind='cm', namespace=ns, resource_name='a') }}"
      by label: "{{ query('kubernetes.core.k8s', kind='ConfigMap', namespace=ns, label_selector='tier=web') }}"
      by field: "{{ lookup('kubernetes.core.k8s', kind='ConfigMap', namespace=ns, field_selector='metadata.name=b') }}"
      name over label: "{{ query('kubernetes.core.k8s', kind='ConfigMap', namespace=ns, resource_name='a', label_selector='tier=web') }}"
      missing: "{{ lookup('kubernetes.core.k8s', kind='ConfigMap', namespace=ns, resource_name='z') }}"
      no namespace: "{{ query('kubernetes.core.k8s', kind='ConfigMap', resource_name='a') }}"
      no group: "{{ query('kubernetes.core.k8s', kind='Deployment', namespace=ns) }}"
      defined: "{{ query('kubernetes.core.k8s', resource_definition=wanted, resource_name='b', namespace=ns) }}"
      version: "{{ lookup('kubernetes.core.k8s', cluster_info='version') }}"
      groups: "{{ lookup('kubernetes.core.k8s', cluster_info='api_groups') }}"
  vars:
    wanted: {kind: ConfigMap, metadata: {name: a}}

- name: kustomize
  ansible.builtin.debug:
    msg: "{{ lookup('kubernetes.core.kustomize', dir='kustomize/overlay', **program) }}"
  vars:
    # kubernetes.core, whose side sets no collections path, has no kustomize of its own.
    program: "{{ {} if lookup('env', 'ANSIBLE_COLLECTIONS_PATH') else {'binary_path': kubectl} }}"

- name: filter
  ansible.builtin.debug:
    msg: "{{ objects | map('kubernetes.core.k8s_config_resource_name') }}"
  vars:
    objects:
      - {kind: ConfigMap, metadata: {name: app}}
      - {kind: ConfigMap, metadata: {name: app}, data: {}}
      - {kind: ConfigMap, metadata: {name: app}, data: {b: "é<😀\n", a: "1"}}
      - {kind: Secret, metadata: {name: app}, type: Opaque, data: {k: dg==}}
      - {kind: Secret, metadata: {name: app}, stringData: {k: v}}

- name: "fails: no kind"
  ansible.builtin.debug:
    msg: "{{ lookup('kubernetes.core.k8s', namespace=ns) }}"

- name: "fails: an unknown kind"
  ansible.builtin.debug:
    msg: "{{ lookup('kubernetes.core.k8s', kind='Nonesuch') }}"

- name: "fails: no name for the filter"
  ansible.builtin.debug:
    msg: "{{ {'kind': 'ConfigMap'} | kubernetes.core.k8s_config_resource_name }}"
