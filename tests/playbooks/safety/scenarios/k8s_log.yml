- name: read
  pod: true
  args: {namespace: "${ns}", name: "${name}"}
  changes: never
  shows: started
