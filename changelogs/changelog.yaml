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
