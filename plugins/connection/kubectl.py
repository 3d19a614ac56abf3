"""The kubectl connection, which runs the binary once for each command or file. Its logic is in connection/.

Ansible compiles whatever this imports anew for every task, so a part that few hosts need is imported where it is used.
"""

from __future__ import annotations

DOCUMENTATION = """
name: kubectl
short_description: Run tasks in a container of a Kubernetes pod
description:
  - Runs commands and copies files through the API server, with no C(kubectl) installed.
  - The container needs C(sh) for C(raw), also C(cat), C(wc) and C(mv) for C(script), and Python for other modules.
  - C(become) works where it asks for no password.
author: The kubego.core maintainers (!UNKNOWN)
version_added: 0.1.0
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
    secret: true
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
    secret: true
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
  read_only:
    description: Refuses every command and transfer. The default is false.
    type: bool
    version_added: 0.6.0
    env: [{name: KUBEGO_READ_ONLY}]
    vars: [{name: kubego_read_only}]
  reuse_connections:
    description: Whether the run keeps connections and credentials between commands. The default is true.
    type: bool
    env: [{name: KUBEGO_REUSE_CONNECTIONS}]
    vars: [{name: kubego_reuse_connections}]
  reuse_credentials:
    description: Whether the run keeps a credential plugin's answer between commands. When unset, it does so only for
      the plugins of AWS, Google Cloud and Azure, and only while their login files are unchanged.
    type: bool
    env: [{name: KUBEGO_REUSE_CREDENTIALS}]
    vars: [{name: kubego_reuse_credentials}]
  pipelining:
    description: Whether a Python module goes to the interpreter's input, rather than to a file in the container.
    type: bool
    default: false
    env: [{name: ANSIBLE_PIPELINING}]
    ini: [{section: defaults, key: pipelining}, {section: connection, key: pipelining}]
    vars: [{name: ansible_pipelining}]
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

import json
import os
import subprocess
import tempfile
from typing import Any

from ansible.constants import config
from ansible.errors import AnsibleConnectionFailure, AnsibleError, AnsibleFileNotFound
from ansible.parsing.dataloader import DataLoader
from ansible.plugins.connection import ConnectionBase
from ansible.utils.display import Display

from ..plugin_utils.runtime import ansible_private, binaries, envelope, read_only, reuse
from ..plugin_utils.runtime.channel import Channel

display = Display()

# Ansible would parse DOCUMENTATION in every task, which takes milliseconds. `make generate` writes this file from it.
with open(os.path.join(os.path.dirname(__file__), "../plugin_utils/kubectl_options.json"), "rb") as generated:
    config.initialize_plugin_configuration_definitions("connection", __name__, json.load(generated)["options"])

# Each option that describes the cluster, and its name in the modules.
SETTINGS = {
    "kubectl_kubeconfig": "kubeconfig",
    "kubectl_context": "context",
    "kubectl_host": "host",
    "kubectl_token": "api_key",
    "kubectl_username": "username",
    "kubectl_password": "password",
    "client_cert": "client_cert",
    "client_key": "client_key",
    "ca_cert": "ca_cert",
    "validate_certs": "validate_certs",
}


class Connection(ansible_private.StatelessConnection, ConnectionBase):  # type: ignore[misc]
    transport = "kubego.core.kubectl"
    has_pipelining = True
    _variables: dict[str, Any] | None = None

    def set_options(self, task_keys: Any = None, var_options: Any = None, direct: Any = None) -> None:
        super().set_options(task_keys=task_keys, var_options=var_options, direct=direct)
        self._variables = var_options

    def reset(self) -> None:
        """Nothing outlasts a command, so there is nothing to reset."""

    def exec_command(self, cmd: str, in_data: bytes | None = None, sudoable: bool = True) -> tuple[int, bytes, bytes]:
        super().exec_command(cmd, in_data=in_data, sudoable=sudoable)
        display.vvv(f"EXEC {cmd}", host=self._pod())
        return self._ask({"action": "exec", "argv": [self.play_context.executable or "/bin/sh", "-c", cmd]}, in_data)

    def put_file(self, in_path: str, out_path: str) -> None:
        super().put_file(in_path, out_path)
        display.vvv(f"PUT {in_path} TO {out_path}", host=self._pod())
        if not os.path.exists(in_path):
            raise AnsibleFileNotFound(f"cannot copy {in_path} to the pod: there is no such file")
        self._ask({"action": "put", "local": in_path, "remote": out_path})

    def fetch_file(self, in_path: str, out_path: str) -> None:
        super().fetch_file(in_path, out_path)
        display.vvv(f"FETCH {in_path} TO {out_path}", host=self._pod())
        self._ask({"action": "fetch", "remote": in_path, "local": out_path})

    def _pod(self) -> str:
        return str(self.get_option("kubectl_pod") or self.get_option("remote_addr") or self.play_context.remote_addr)

    def _reuse(self) -> dict[str, str]:
        return reuse.environment(self.get_option("reuse_connections"), self.get_option("reuse_credentials"))

    def _ask(self, action: dict[str, Any], stdin: bytes | None = None) -> tuple[int, bytes, bytes]:
        variables = {key: str(value) for key, value in self.get_option("kubectl_local_env_vars").items()}
        # As in the modules' launcher, the collector would slow the start of a process that ends soon.
        variables |= {"GOGC": "400", **self._reuse(), **read_only.environment(self.get_option("read_only"))}
        binary, pipe = binaries.locate("kubego"), subprocess.PIPE
        with Channel(self._envelope(action, stdin)) as channel, tempfile.TemporaryFile() as report:
            request = channel.request(bool(self.play_context.check_mode), bool(self.play_context.no_log))
            argv = [binary, "connection", str(report.fileno())]
            with subprocess.Popen(
                argv, stdin=pipe, stdout=pipe, stderr=pipe, pass_fds=[report.fileno()], env=os.environ | variables
            ) as process:
                try:
                    stdout, stderr = process.communicate(request)
                finally:
                    # A task's timeout arrives as an exception.
                    process.terminate()
            if process.returncode:
                raise AnsibleError(f"{argv[0]} ended with status {process.returncode}: {stderr[-2000:]!r}")
            report.seek(0)
            outcome = json.load(report)
        for warning in outcome.get("warnings", []):
            display.warning(warning)
        if outcome.get("failed"):
            raise (AnsibleConnectionFailure if outcome["unreachable"] else AnsibleError)(outcome["msg"])
        return outcome["rc"], stdout, stderr

    def _envelope(self, action: dict[str, Any], stdin: bytes | None) -> bytes:
        loader = ansible_private.worker_loader()
        entry = self._inventory_entry(loader)
        settings = {
            name: self.get_option(option)
            for option, name in SETTINGS.items()
            if self.get_option(option) not in (None, "") and (entry is None or self._from_variable(option))
        }
        args = {
            **action,
            "pod": self._pod(),
            "namespace": self.get_option("kubectl_namespace"),
            "container": self.get_option("kubectl_container"),
            "extra_args": self.get_option("kubectl_extra_args"),
            "settings": settings,
            "inventory": entry,
        }
        attachments = {"stdin": [("", stdin)] if stdin else []}
        kubeconfig = settings.get("kubeconfig") or (entry or {}).get("kubeconfig")
        if kubeconfig:
            from ..plugin_utils.runtime import files

            attachments["vault"] = files.decrypt(loader, files.resolve(kubeconfig, several=True)[1])
        return envelope.pack(self.transport, args, attachments)

    def _from_variable(self, option: str) -> bool:
        return str(self.get_option_and_origin(option, hostvars=self._variables)[1]).startswith("var:")

    def _inventory_entry(self, loader: DataLoader) -> dict[str, Any] | None:
        source, index = self.get_option("kubectl_inventory_source"), self.get_option("kubectl_inventory_index")
        if not source:
            return None
        from ..plugin_utils.inventory.source import connections

        entries = connections(loader, source)
        if index not in range(len(entries)):
            raise AnsibleError(f"{source} has no connection number {index}; if the inventory is cached, refresh it")
        return entries[int(index)]
