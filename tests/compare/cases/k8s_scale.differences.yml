- task: "*"
  keys: [diff, results.*.diff]
  reason: Every change has a diff, headed by the object's name, with only what the task wrote.
- task: "*"
  keys: ["*.metadata.managedFields"]
  reason: The field manager is named after the client, and the entries are sorted by time and name.
- task: "fails: *"
  keys: [msg]
  reason: The same opening phrase is followed by the object and the cause, not by the raw answer.
- task: unmet resource_version
  keys: [warnings.0]
  reason: The warning holds the object's version, which no two runs share.
- task: a Job
  keys: [duration]
  reason: A Job's result has the keys of any other.
- task: "fails: missing"
  keys: [duration, reason, result]
  reason: Every failure has the same keys, and a refused request adds its reason.
