- task: "fails: a wait that times out"
  keys: [msg, diagnostics, resources, api_found]
  reason: A failed wait says why, and returns what it last saw.
- task: a wait with no match
  keys: [warnings]
  reason: A wait that finds nothing gives a warning.
