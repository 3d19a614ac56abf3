- task: "*"
  keys: [diff]
  reason: Every change has a diff, headed by the object's name, with only what the task wrote.
- task: "*"
  keys: [result.metadata.managedFields.*.manager]
  reason: The field manager is named after the client.
- task: apply
  keys: [result.metadata.annotations.kubectl.kubernetes.io/last-applied-configuration]
  reason: An omitted type or selector is left out, not sent as null.
