- task: "*"
  keys: [diff, diff.*, result.results.*.diff]
  reason: Every change has a diff, headed by the object's name, without the server's bookkeeping or a Secret's values.
- task: "fails: a conflict"
  keys: [msg]
  reason: &readable The same opening phrase is followed by the object and the cause, not by the raw answer.
- {task: "fails: an invalid name", keys: [msg], reason: *readable}
- {task: "fails: forbidden", keys: [msg], reason: *readable}
- task: "fails: a timeout"
  keys: [msg, diagnostics]
  reason: A failed wait says why.
- task: patched and missing
  keys: [warnings.0]
  reason: The warning is in our own words.
- task: "delete *"
  keys: [result.metadata, result.results.*.result.metadata]
  reason: Cutting hidden fields leaves a Status's empty metadata as the server sent it.
- task: past an error
  keys: [warnings]
  reason: A failure that continue_on_error excuses gives a warning.
