- task: "*"
  keys: [diff, diff.*, result.results.*.diff]
  reason: Every change has a diff, headed by the object's name, without the server's bookkeeping or a Secret's values.
