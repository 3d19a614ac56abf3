# With no completions the Job ends at once, which keeps the suite's many runs short. tests/playbooks/pods runs its pods.
- name: run
  args:
    namespace: ${ns}
    name: once
    resource_definition:
      spec:
        completions: 0
        template: {spec: {restartPolicy: Never, containers: [{name: main, image: busybox}]}}
  changes: always
  shows: '"rc":0'
