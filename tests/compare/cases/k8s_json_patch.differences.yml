- task: "*"
  keys: [diff]
  reason: Every change has a diff, headed by the object's name, with only what the task wrote.
- task: "*"
  keys: ["*.metadata.managedFields"]
  reason: The field manager is named after the client, and the entries are sorted by time and name.
- task: "fails: *"
  keys: [msg]
  reason: The same opening phrase is followed by the object and the cause, not by the raw answer.
