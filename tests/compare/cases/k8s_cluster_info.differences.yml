- task: everything
  keys: [apis.v1.List]
  reason: The server has no such resource.
- task: everything
  keys: [connection.cert_file, connection.ssl_ca_cert]
  reason: A kubeconfig's inline certificates are never written to a file.
- task: everything
  keys: [version.client]
  reason: The client is client-go.
- task: everything
  keys: [unavailable_apis]
  reason: APIs that are down are named.
