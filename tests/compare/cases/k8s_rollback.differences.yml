- task: "*"
  keys: [diff]
  reason: Every change has a diff, headed by the object's name, with only what the task wrote.
- task: "*"
  keys: ["*.metadata.managedFields"]
  reason: The field manager is named after the client, and the entries are sorted by time and name.
- task: "*"
  keys: [rollback_info.0.body]
  reason: Every kind gets a strategic merge patch, which restores the change cause too.
- task: check mode
  keys: [rollback_info.0.resources.metadata.generation, rollback_info.0.resources.spec.template.spec.containers.0.image]
  reason: Check mode returns the predicted object.
- task: a Deployment
  keys: [rollback_info.0.resources.metadata.annotations]
  reason: The revision annotation is left to the controller.
- task: no earlier revision
  keys: [rollback_info.0.resources]
  reason: Every item has its workload.
- task: a missing object
  keys: [warnings]
  reason: A warning says that nothing was done.
