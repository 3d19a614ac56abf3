- task: "*"
  keys: [diff]
  reason: Every change has a diff, headed by the object's name, with only what the task wrote.
- task: "* in check mode"
  keys: [changed, msg, result, skipped, warnings]
  reason: Check mode predicts the run.
- task: "drain*"
  keys: [pods]
  reason: A drain names the pods that it removed.
