- task: "*"
  keys: [command]
  reason: No program is run. The equivalent command line holds no values.
- task: "*"
  keys: [change_reason, diff, rc]
  reason: A change comes with its reason and a diff, and every Helm module returns rc.
- task: "*"
  keys: [warnings]
  reason: There is no need for helm-diff.
- task: "*"
  keys: [stdout_lines.2]
  reason: The line holds the time of day.
- task: install with every kind of values
  keys: &timed [stdout]
  reason: It holds the time of day; its other lines are compared.
- {task: upgrade, keys: *timed, reason: As above.}
- {task: reuse values, keys: *timed, reason: As above.}
- {task: force, keys: *timed, reason: As above.}
- {task: reinstall, keys: *timed, reason: As above.}
- task: check an install
  keys: [status.name, status.namespace, status.revision, status.updated, status.status, status.chart, status.app_version]
  reason: A predicted status has the keys of a real one.
- task: a set value is added
  keys: [changed, status.*]
  reason: kubernetes.core misses this change.
- task: "fails: no such chart"
  keys: [msg, stderr, stderr_lines.0, status]
  reason: The error names the release and the chart.
