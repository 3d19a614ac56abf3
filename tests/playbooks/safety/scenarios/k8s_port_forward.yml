- name: forward
  pod: true
  run: true
  args: &forward {namespace: "${ns}", target: "${name}", port: 80}
  changes: never
  shows: '"pod":'
- name: end
  run: true
  args: {<<: *forward, state: absent}
  changes: never
  shows: '"local_port":0'
