- name: read
  changes: never
  shows: Deployment
