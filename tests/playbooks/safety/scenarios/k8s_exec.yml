- name: run
  pod: true
  args: {namespace: "${ns}", pod: "${name}", command: "sh -c 'cat; echo finished'", stdin: "${data}"}
  changes: always
  unrepeatable: true
  shows: finished
  reads: [stdout, stdout_lines]
