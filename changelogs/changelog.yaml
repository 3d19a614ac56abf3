ancestor: null
releases:
  0.1.0:
    release_date: "2026-12-25"
    changes:
      release_summary: The modules and plugins of kubernetes.core on static Go binaries.
      major_changes:
        - The Kubernetes and Helm modules, the inventories, the connection, the lookups and the filter need no Python
          client, ``kubectl`` or ``helm``. ``docs/migration.md`` lists what differs from kubernetes.core.
        - Opt-in redirect collections let playbooks that name ``kubernetes.core`` or ``community.kubernetes`` run unedited.
      minor_changes:
        - Failed waits say why, and ``wait_for`` and ``wait_strategy`` widen what can be awaited.
        - k8s - ``src`` takes a folder or a glob; ``prune_set``, ``recreate_on_immutable`` and ``server_side_apply.adopt`` are new.
        - helm - ``repair_drift`` and ``recover_pending`` are new.
        - k8s_rollout and k8s_token are new modules.
  0.2.0:
    release_date: "2026-12-25"
    changes:
      release_summary: Fixes for faults, secrets and limits.
      minor_changes:
        - The Helm modules that download take ``download_timeout``, and the kustomize lookup ``request_timeout``.
        - Downloads and the reads of k8s_auth are repeated after a 429, a 5xx or a dropped connection.
        - Post-renderers, Helm plugins and ``git`` run within the limits in ``docs/limits.md``, and get a ``kubeconfig``
          that is a dictionary.
        - A ``src`` with no objects, or with two that lack a ``---`` between them, gives a warning.
        - So do a mistyped kind with ``state=absent``, a failure under ``continue_on_error``, a ``k8s_info`` wait that finds
          nothing, and an empty inventory file or impossible namespace name.
        - The installed collection holds the licences of the code that is linked into its binaries.
      security_fixes:
        - The result of a failed task, which Ansible always prints, masks a Secret's values.
        - A token in a URL's query, and a URL's password that holds a slash, are masked.
        - A query's token and the password of a git URL do not follow a redirect to another host.
        - An invalid ``HELM_DRIVER_SQL_CONNECTION_STRING`` is not quoted.
        - helm_template - files in ``output_dir`` that hold a Secret get mode 0600. One that everyone may read is closed, as a change.
        - kustomize lookup - a URL's password, in ``dir`` or in a kustomization, stays off the command lines of git and Helm
          and out of ``originAnnotations``. Errors do not quote a generator's literals.
      bugfixes:
        - k8s_exec and the kubectl connection no longer lose the end of a large output and report exit code 0.
        - k8s_exec and k8s_log fit in 1 GiB at their limits.
        - k8s_log - ``all_pods`` leaves out containers that have no log, and the kubelet's complaint is not returned as a log.
        - k8s - a recreation that a signal cuts short, and an adoption that fails half way, are reported as changed.
        - helm - an uninstall that stops half way is marked as failed, so that either state converges afterwards.
        - helm - ``crds/``, ``wait`` and ``repair_drift`` wait until the server lists a new CRD's kind, so that its objects no longer
          fail now and then.
        - With ``HELM_DRIVER=sql``, check mode no longer creates or migrates Helm's tables. It fails where a migration is due.
        - Syntax errors name the true line. JSON that is not UTF-8 is refused, not altered.
        - "``api_key`` and ``password`` win over credentials in ``host``."
        - The inventory and the connection do not save OIDC tokens in check mode.
        - The inventory script refuses another plugin's file, rather than list the whole cluster.
