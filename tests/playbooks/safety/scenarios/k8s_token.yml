- name: issue
  args: {namespace: "${ns}", name: default}
  changes: never
  shows: '"token":"ey'
