- task: "fails: exit code"
  keys: [msg]
  reason: The message gives the exit code and the container.
- task: "fails: exec in no pod"
  keys: [msg, reason]
  reason: One line replaces a dump of the handshake, and a failed request has a reason.
- task: exec in check mode
  keys: [changed, skipped, msg, rc, return_code, stdout*, stderr*]
  reason: A command is skipped in check mode.
- task: "fails: log of no pod"
  keys: [reason]
  reason: A failed request has a reason.
- task: "copy *"
  keys: [diff]
  reason: A copy has a diff.
- task: copy the same content
  keys: [changed]
  reason: A copy that finds the same content and mode changes nothing.
