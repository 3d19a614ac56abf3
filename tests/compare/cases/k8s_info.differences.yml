- task: "fails: a wait that times out"
  keys: [msg, diagnostics, resources, api_found]
  reason: A failed wait says why, and returns what it last saw.
