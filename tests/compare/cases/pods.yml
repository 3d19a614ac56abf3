- name: "setup: a pod with two containers, and files"
  ansible.builtin.shell: |
    set -e
    {{ kubectl }} -n {{ ns }} apply -f - <<EOF
    apiVersion: v1
    kind: Pod
    metadata: {name: app, labels: {app: web}}
    spec:
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 0
      containers:
        - {name: a, image: busybox, command: [sh, -c, "echo a1; echo a2; exec sleep 9999"]}
        - {name: b, image: busybox, command: [sh, -c, "echo b1; exec sleep 9999"]}
    EOF
    {{ kubectl }} -n {{ ns }} wait --for=condition=Ready --timeout=120s pod/app
    {{ kubectl }} -n {{ ns }} exec app -c a -- mkdir -p /t/into /t/merged
    mkdir -p site/sub back/into
    echo one >site/one
    echo two >site/sub/two
    chmod 750 site/one

- module_defaults:
    group/kubernetes.core.k8s: {namespace: "{{ ns }}"}
  block:
    - name: exec
      kubernetes.core.k8s_exec: {pod: app, command: 'printf "<%s>\n" "a \$b" c\ d '''' #e'}
    - name: exec with escapes
      kubernetes.core.k8s_exec: {pod: app, command: "printf '<%s>' a\\\nb \"c\\\nd\" $'x' a#b a\u00a0b"}
    - name: "fails: exit code"
      kubernetes.core.k8s_exec: {pod: app, container: b, command: "sh -c 'echo out; echo err >&2; exit 3'"}
    - name: "fails: exec in no pod"
      kubernetes.core.k8s_exec: {pod: gone, command: "true"}
    - name: exec in check mode
      kubernetes.core.k8s_exec: {pod: app, command: "true"}
      check_mode: true

    - name: log
      kubernetes.core.k8s_log: {name: app, container: a}
    - name: log tail
      kubernetes.core.k8s_log: {label_selectors: [app=web], container: a, tail_lines: 1, since_seconds: "3600"}
    - name: log of all containers
      kubernetes.core.k8s_log: {name: app, all_containers: true, tail_lines: 0}
    - name: "fails: log of no pod"
      kubernetes.core.k8s_log: {name: gone}
    - name: "fails: log of no match"
      kubernetes.core.k8s_log: {label_selectors: [app=gone]}
    - name: "fails: log by name and labels"
      kubernetes.core.k8s_log: {name: app, label_selectors: [app=web]}

    - name: copy a folder to a new path
      kubernetes.core.k8s_cp: {pod: app, container: a, local_path: "{{ playbook_dir }}/site", remote_path: /t/new}
    - name: copy a folder into another
      kubernetes.core.k8s_cp: {pod: app, container: a, local_path: "{{ playbook_dir }}/site", remote_path: /t/into}
    - name: copy what a folder holds
      kubernetes.core.k8s_cp: {pod: app, container: a, local_path: "{{ playbook_dir }}/site/", remote_path: /t/merged}
    - name: copy content
      kubernetes.core.k8s_cp: {pod: app, container: a, content: text, remote_path: /t/deep/file}
    - name: copy the same content
      kubernetes.core.k8s_cp: {pod: app, container: a, content: text, remote_path: /t/deep/file}
    - name: copy to a name with a backslash and quotes
      kubernetes.core.k8s_cp: {pod: app, container: a, content: text, remote_path: "/tmp/a\\ 'b'"}
    - name: the name is literal
      kubernetes.core.k8s_exec: {pod: app, container: a, command: ls /tmp}
    - name: what the pod got
      kubernetes.core.k8s_exec: {pod: app, container: a, command: "sh -c 'find /t | sort | xargs stat -c \"%a %s %n\" | grep -v \"^755\"'"}
    - name: copy back to a new path
      kubernetes.core.k8s_cp: {pod: app, container: a, state: from_pod, remote_path: /t/new, local_path: "{{ playbook_dir }}/back/new"}
    - name: copy back into a folder
      kubernetes.core.k8s_cp: {pod: app, container: a, state: from_pod, remote_path: /t/new, local_path: "{{ playbook_dir }}/back/into"}
    - name: what came back
      ansible.builtin.debug: {msg: "{{ lookup('ansible.builtin.pipe', 'grep -r . back | sort') }}"}
    - name: "fails: copy of no file"
      kubernetes.core.k8s_cp: {pod: app, container: a, state: from_pod, remote_path: /gone, local_path: gone}
    - name: "fails: copy to which container"
      kubernetes.core.k8s_cp: {pod: app, content: text, remote_path: /x}
