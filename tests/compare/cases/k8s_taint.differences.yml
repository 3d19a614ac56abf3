- task: "*"
  keys: [diff]
  reason: Every change has a diff, headed by the object's name, with only what the task wrote.
- task: check mode
  keys: [result]
  reason: &always The node is always returned.
- {task: remove with another value, keys: [result], reason: *always}
- {task: remove by key, keys: [result], reason: *always}
- task: "*"
  keys: [result.spec.pod_preemption_policy, result.status.node_info.running_in_user_namespace]
  reason: The Node type of client-go is newer, and has more fields.
