- name: content
  pod: true
  setup: &clear
    - k8s_exec: {namespace: "${ns}", pod: "${name}", command: rm -rf /tmp/copy}
  args: {namespace: "${ns}", pod: "${name}", content: "${data}", remote_path: /tmp/copy}
- name: folder
  pod: true
  setup: *clear
  args: {namespace: "${ns}", pod: "${name}", local_path: "${dir}/site/", remote_path: /tmp/copy}
- name: fetch
  pod: true
  setup:
    - sh: {script: rm -f fetched}
  args: {state: from_pod, namespace: "${ns}", pod: "${name}", remote_path: /etc/hosts, local_path: "${dir}/fetched"}
