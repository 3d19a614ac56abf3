"""The kubectl connection. Its logic is in connection/."""

from __future__ import annotations

DOCUMENTATION = """
name: kubectl
short_description: Run tasks in a container of a Kubernetes pod
description:
  - Runs commands and copies files through the API server, with no C(kubectl) installed.
  - The container needs C(sh) for C(raw), also C(cat), C(wc) and C(mv) for C(script), and Python for other modules.
  - C(become) works where it asks for no password.
author: The kubego.core maintainers
extends_documentation_fragment: [connection_pipelining]
options:
  kubectl_pod:
    description: The pod's name. Without it, the host's C(ansible_host) or its name in the inventory is used.
    type: str
    default: ""
    env: [{name: K8S_AUTH_POD}]
    vars: [{name: ansible_kubectl_pod}]
  kubectl_container:
    description: The container. Without it, the one that the pod's C(kubectl.kubernetes.io/default-container)
      annotation names, or else its first.
    type: str
    default: ""
    env: [{name: K8S_AUTH_CONTAINER}]
    vars: [{name: ansible_kubectl_container}]
  kubectl_namespace:
    description: The pod's namespace. Without it, the context's.
    type: str
    default: ""
    env: [{name: K8S_AUTH_NAMESPACE}]
    vars: [{name: ansible_kubectl_namespace}]
  kubectl_kubeconfig:
    description: A kubeconfig, as a path, several paths or a dictionary. A file may be vaulted.
      Without it, C(KUBECONFIG) is tried, then C(~/.kube/config), then in-cluster credentials.
    type: raw
    default: ""
    env: [{name: K8S_AUTH_KUBECONFIG}]
    vars: [{name: ansible_kubectl_kubeconfig}, {name: ansible_kubectl_config}]
  kubectl_context:
    description: The kubeconfig context to use in place of the current one.
    type: str
    default: ""
    env: [{name: K8S_AUTH_CONTEXT}]
    vars: [{name: ansible_kubectl_context}]
  kubectl_host:
    description: The API server's URL.
    type: str
    default: ""
    env: [{name: K8S_AUTH_HOST}, {name: K8S_AUTH_SERVER}]
    vars: [{name: ansible_kubectl_host}, {name: ansible_kubectl_server}]
  kubectl_token:
    description: A bearer token.
    type: str
    env: [{name: K8S_AUTH_TOKEN}, {name: K8S_AUTH_API_KEY}]
    vars: [{name: ansible_kubectl_token}, {name: ansible_kubectl_api_key}]
  kubectl_username:
    description: The user name for HTTP basic authentication.
    type: str
    default: ""
    env: [{name: K8S_AUTH_USERNAME}]
    vars: [{name: ansible_kubectl_username}, {name: ansible_kubectl_user}]
  kubectl_password:
    description: The password for HTTP basic authentication.
    type: str
    default: ""
    env: [{name: K8S_AUTH_PASSWORD}]
    vars: [{name: ansible_kubectl_password}]
  client_cert:
    description: A file with a client certificate.
    type: str
    default: ""
    aliases: [kubectl_cert_file]
    env: [{name: K8S_AUTH_CERT_FILE}]
    vars: [{name: ansible_kubectl_cert_file}, {name: ansible_kubectl_client_cert}]
  client_key:
    description: A file with the client certificate's key.
    type: str
    default: ""
    aliases: [kubectl_key_file]
    env: [{name: K8S_AUTH_KEY_FILE}]
    vars: [{name: ansible_kubectl_key_file}, {name: ansible_kubectl_client_key}]
  ca_cert:
    description: A file with the certificates that the API server's must chain to.
    type: str
    default: ""
    aliases: [kubectl_ssl_ca_cert]
    env: [{name: K8S_AUTH_SSL_CA_CERT}]
    vars: [{name: ansible_kubectl_ssl_ca_cert}, {name: ansible_kubectl_ca_cert}]
  validate_certs:
    description: Whether to verify the API server's certificate. When unset, the kubeconfig decides.
    type: raw
    default: ""
    aliases: [kubectl_verify_ssl]
    env: [{name: K8S_AUTH_VERIFY_SSL}]
    vars: [{name: ansible_kubectl_verify_ssl}, {name: ansible_kubectl_validate_certs}]
  kubectl_extra_args:
    description: Connection flags as kubectl spells them, such as C(--as=deployer --request-timeout=10s).
      They win over the other options. Any other flag is refused.
    type: str
    default: ""
    env: [{name: K8S_AUTH_EXTRA_ARGS}]
    vars: [{name: ansible_kubectl_extra_args}]
  kubectl_local_env_vars:
    description: Environment variables for the connection on the controller, such as C(HTTPS_PROXY) or those of a
      credential plugin. They do not reach the container.
    type: dict
    default: {}
    vars: [{name: ansible_kubectl_local_env_vars}]
  kubectl_inventory_source:
    description:
      - The absolute path of a P(kubego.core.k8s#inventory) inventory file, which may be vaulted. The cluster's
        settings are read from it, so that no host variable holds a credential. The inventory sets this.
      - The other variables win over the file's settings, and those win over the environment.
    type: str
    vars: [{name: ansible_kubectl_inventory_source}]
  kubectl_inventory_index:
    description: The position of the host's cluster in that file's C(connections), from 0.
    type: int
    default: 0
    vars: [{name: ansible_kubectl_inventory_index}]
  reuse_connections:
    description:
      - Whether the run keeps its connection and credential between commands, and starts each command's shell ahead
        of time. The default is true.
      - The API server's audit log then shows that shell in place of most commands.
    type: bool
    env: [{name: KUBEGO_REUSE_CONNECTIONS}]
    vars: [{name: kubego_reuse_connections}]
  remote_addr:
    description: The pod's name when O(kubectl_pod) is unset.
    type: str
    vars: [{name: inventory_hostname}, {name: ansible_host}]
"""

EXAMPLES = """
- name: Reload a web server in a pod
  hosts: web-0
  gather_facts: false
  vars:
    ansible_connection: kubego.core.kubectl
    ansible_kubectl_namespace: shop
    ansible_kubectl_container: nginx
  tasks:
    - ansible.builtin.raw: nginx -s reload
"""

from ..plugin_utils.connection_base import PodConnection


class Connection(PodConnection):
    transport = "kubego.core.kubectl"
