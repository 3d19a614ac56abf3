- task: "*"
  keys: [command]
  reason: No program is run. The equivalent command line holds no values.
- task: plugin install again
  keys: [rc, stderr, stderr_lines.0]
  reason: A plugin that is already there is no error.
- task: plugin list
  keys: [changed, stdout, stdout_lines.*]
  reason: Reading changes nothing. The table is not padded.
- task: plugin remove again
  keys: [stdout, stdout_lines.0]
  reason: No list of plugins is printed on the way.
- task: "repository *"
  keys: [repo_name, repo_url, rc, stdout, stdout_lines, stderr, stderr_lines]
  reason: The result has the same keys whether or not anything changed.
- task: "template *"
  keys: [changed]
  reason: Rendering changes nothing.
- task: pull again
  keys: [changed, msg]
  reason: The archive is already there.
- task: logout when not logged in
  keys: [changed, rc, stderr, stderr_lines.0, warnings]
  reason: There was no login to remove.
