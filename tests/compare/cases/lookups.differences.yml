- task: "fails: *"
  keys: [msg]
  reason: The naming phrase stays, and the plugin's name or the way out differs.
- task: k8s
  keys: [warnings]
  reason: A name without its namespace finds nothing on both sides, and we say why.
- task: filter
  keys: [warnings]
  reason: The hash leaves out stringData on both sides, and we say so.
