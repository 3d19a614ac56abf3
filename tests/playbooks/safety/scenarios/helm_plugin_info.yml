- name: list
  setup:
    - sh: {script: "mkdir -p $HELM_DATA_HOME/plugins/listed; echo 'name: listed' >$HELM_DATA_HOME/plugins/listed/plugin.yaml"}
  changes: never
  shows: listed
