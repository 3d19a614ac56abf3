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
  0.3.0:
    release_date: "2026-12-26"
    changes:
      release_summary: Fixes for wrong results and lost objects, speed on distant clusters, and previews of whole playbooks.
      major_changes:
        - With ``--check``, a run remembers the names of what earlier tasks would have created or deleted, so a whole playbook can be
          previewed on an empty cluster. Reads and waits for such objects return at once.
        - helm - check mode sends the objects as dry runs, so a missing namespace, a wrong type, an immutable field, a quota or a policy
          fails the preview as it would the real run.
        - A task on the controller that lasts over ten seconds prints its progress to standard error. ``kubego_progress=false`` turns it off.
        - The tasks of a run share one connection and one run of the credential plugin, through a helper process that ends with the
          run. ``kubego_reuse_connections=false`` turns it off. See ``docs/reuse.md``.
        - kubectl connection - from the third command in a container on, a command runs in a shell that was started ahead of time, and
          the API server's audit log shows that shell in its place. The same variable turns that off.
      minor_changes:
        - For the modules that wait, ``log_lines`` adds the end of a failing container's log to the failure, and ``wait_fail_fast`` ends a
          wait at a passed progress deadline or an invalid image name.
        - A masked Helm value reads as its path, such as ``<value of image.tag>``.
        - k8s - an object too large for client-side apply is told about ``server_side_apply``.
        - 'k8s - ``concurrency: N`` writes, waits for and deletes independent objects side by side, Namespaces and CRDs first.'
        - k8s - a task with two or more objects reads and dry-runs them side by side; an unchanged apply of built-in kinds takes one or
          two round trips and no longer downloads the server's OpenAPI.
        - k8s - an object that a list or a dry run has shown to be missing is created without another read.
        - 'k8s - OpenShift''s ProjectRequest is ok when the project exists, and ``kind: Project`` falls back to it for a user who may
          not create Projects.'
        - helm, helm_pull, helm_template - only the wanted chart's entry of a repository's index is parsed, for dependencies too.
          ``update_repo_cache`` does not parse an index that has not changed.
        - helm, helm_pull, helm_template - an archive whose digest the index gives is downloaded once, into Helm 4's content cache
          (``HELM_CONTENT_CACHE``).
        - helm - an unchanged task reads its history, the server's version and discovery side by side, and asks for each looked-up
          object once.
        - k8s_cp - ``timeout`` is new.
        - kubectl connection - the pod may be written ``pod/NAME``.
        - kustomize lookup - a ``binary_path`` program runs for at most 10 minutes, and only the last 8 KiB of its errors are kept.
        - helm - a release's record gets the label ``kubego.core/answers`` if its chart uses ``.Capabilities`` or ``lookup``. Older
          records are read as they are.
      security_fixes:
        - A Secret's values are masked in a webhook's denial however often they are escaped, as in a quoted last-applied annotation.
        - The stored values of any Secret that a task reads or writes are masked in its messages, also when it only labels the Secret.
        - A local task's arguments and decrypted files reach the module through a named pipe, so no temporary file holds them under
          ``become`` or ``async``. A launcher kept by ``ANSIBLE_KEEP_REMOTE_FILES`` can no longer be run again.
        - helm - a webhook's denial no longer prints the stored data of a Secret, or a release's record.
      bugfixes:
        - k8s - check mode no longer excuses a missing namespace or service account because the task creates another kind of that name.
        - Control characters in the cluster's messages no longer reach a failed wait's ``msg`` and ``diagnostics``.
        - 'k8s, k8s_service - a refused strategic merge is retried as a merge patch only if that loses nothing. It could drop
          containers and ports. Otherwise the error names what would go, and advises ``merge_type: merge``.'
        - 'k8s - fields that exclude each other (``value`` and ``valueFrom``, ``type: Recreate`` and ``rollingUpdate``, probe handlers,
          volume sources and others) switch in a patch, an apply and a server-side apply.'
        - k8s - a list whose merge key repeats ends exactly as asked, in order. A second occurrence of a variable no longer overrides
          the patched one.
        - k8s - a patch with fewer labels in a PodDisruptionBudget's selector, or fewer of a MutatingAdmissionPolicy's variables, was
          ok and not sent.
        - k8s - null unsets a typed field at any depth, also in a new list item and under server-side apply, where it stored "" or 0.
        - k8s - null in a free-form field of a custom resource is stored as data.
        - k8s - under server-side apply, a null in a field that a CRD declares no longer fails the second run.
        - k8s - a bare ``annotations:`` or ``labels:`` no longer removes those of others.
        - k8s - an apply that drops an empty ``labels`` or ``annotations`` dictionary no longer removes those of others.
        - k8s - a server-side apply that empties a list, or a dictionary inside a list, is ok on its second run.
        - k8s - a ``definition`` that is null because its template rendered nothing is ok.
        - k8s - an empty ``caBundle``, a claim's ``volumeName``, a Pod's ``nodeName`` and an aggregated ClusterRole's ``rules`` keep
          what a controller filled in.
        - k8s, k8s_json_patch, k8s_service - a write that the server drops (a status, a CSR's approval, a Namespace's finalizers, a
          value that a webhook puts back) gives a warning.
        - 'k8s - ``label_selectors`` with no name, as under ``state: patched``, warns that nothing was written.'
        - k8s, k8s_json_patch - a write inside ``hidden_fields`` is ``changed``, unless ``metadata.managedFields`` is hidden too.
        - k8s - an object's warnings are also in its own entry of ``result.results``.
        - k8s - ``recreate_on_immutable`` keeps a StatefulSet's claims, and refuses to delete any other owner of a claim.
        - k8s - for a Pod's ``resources`` and ``ephemeralContainers`` the error advises the subresource, not ``recreate_on_immutable``.
        - k8s - of tasks that race to recreate an object, only the one that deleted it reports ``recreate``.
        - k8s - check mode never sends a ProjectRequest, which OpenShift would carry out.
        - k8s, k8s_service - unquoted ``1234e56``, ``012345678909`` or ``y`` is read by its field's type, and number-like text in a
          free-form field stays text.
        - k8s - bytes that are not UTF-8 reach a Secret through ``stringData``, and are refused elsewhere. They became U+FFFD.
        - Manifests - a tab or a no-break space is named as the cause of a YAML error.
        - k8s - ``prune_set`` keeps a namespace that holds an object whose owner is outside it, or whose contents cannot all be listed.
        - k8s - ``prune_set`` treats an OpenShift Project as a namespace, and keeps a CRD of which no version is served.
        - k8s - ``prune_set`` refuses to take over another set's member.
        - k8s - ``prune_set`` keeps, with a warning, a member that has an owner outside the set, belongs to a Helm release, or is
          another set's record.
        - helm - an APIService that is down no longer shrinks ``.Capabilities``, so it neither starts an upgrade nor deletes what the
          chart gated on it. A chart that asks for one of its kinds gets no new revision until it is back; other charts are not held
          up.
        - helm - a release whose CRD was deleted can be upgraded and uninstalled, with a warning.
        - helm - a chart that ranges over unsorted ``keys`` and also uses ``.Capabilities`` or ``lookup`` is no longer upgraded on
          every run.
        - helm - lists whose merge key repeats (port 53 on TCP and UDP, a variable given twice) end as the chart lists them after an
          upgrade, a rollback by ``atomic`` and ``take_ownership``.
        - helm - ``repair_drift`` no longer misses or damages such lists, and treats fields that controllers fill in or that exclude
          each other as ``k8s`` does.
        - helm - after ``repair_drift`` on a release that Helm 4 applied, the next ``helm upgrade`` no longer conflicts with manager
          "helm".
        - helm - ``atomic`` no longer uninstalls or rolls back a healthy release because of a 401 in a wait or a failed last write of
          its record, and that error is reported.
        - helm - a task that loses a race no longer deletes the winner's record under ``history_max``, or touches any record.
        - 'helm - ``state: absent`` is ok when another run removed the release first, also at a delete hook.'
        - helm, helm_template - quotes and common ``helm`` flags inside options are read as on kubernetes.core; other flags are
          refused, naming the option to use. A ``raw`` entry of ``set_values`` that is one quoted shell word is unquoted.
        - helm_repository, helm_pull, helm_registry_auth, helm_plugin - quotes and flags inside options are read likewise. A
          repository's login in quotes is tried as it stands and then without them.
        - Helm modules - a flag in ``binary_path``, such as ``--kube-context``, is refused rather than ignored.
        - helm_registry_auth and OCI downloads - a redirect that would turn a POST into a GET is not followed.
        - Helm modules - the connection options reach plugins and post-renderers without changing the module's own environment.
        - A redirect that would turn a write into a read (301, 302, 303), or change its parameters, fails the task and no longer passes
          for a success.
        - Doubled slashes in the server's address are removed.
        - A kubeconfig's credential for an ``http://`` server is sent on loopback. Elsewhere a 401 or 403 says that it was not sent,
          and how to send it.
        - A request that gets a 401 is repeated once, with a fresh credential from the plugin or a changed ``tokenFile``.
        - '``no_proxy`` knows the default ports, so ``host:443`` matches ``https://host``.'
        - A module on a local connection stops when its task's ``timeout`` passes or the playbook is killed, unless it is ``async``.
        - Bytes that are not UTF-8 arrive unchanged in k8s_cp's ``content``, k8s_exec's ``stdin`` and paths. An option that cannot
          carry them refuses them; they no longer become U+FFFD.
        - A wait for a Pod needs its ``Ready`` condition, which covers sidecars and readiness gates.
        - A wait for a ReplicationController or a ReplicaSet needs its replicas ready.
        - k8s_info - a wait by selector passes over pods that are superseded (an old revision's, evicted or terminating ones, a Job's
          failed attempt), and does not return them.
        - Waits read an ``observedGeneration`` that is text, and ignore it for a custom resource with no status subresource.
        - k8s_cp - a download's ``local_path`` is not searched like a source, so it no longer overwrites a role's own file.
        - k8s_cp and the kubectl connection fail with the cause, and no longer hang, when the container refuses a write or its volume
          is full.
        - k8s_cp - an interrupted download ends its ``tar`` in the pod and leaves no ``.kubego-*`` files. After SIGKILL the next
          download removes them.
        - k8s_cp - a rerun after an interruption, and forks that copy to one new folder, no longer land one folder deeper.
        - k8s_scale, k8s_taint, k8s_drain, k8s_rollout and k8s_rollback fail when the server accepts their write but an admission
          webhook undoes it. A partly undone rollback warns.
        - kubectl connection - ``kubectl_extra_args`` without quoting is split at spaces alone, so ``--as=CORP\bob`` and
          ``--as=o'neil`` work.
        - The rollback recipe in ``docs/workloads.md`` no longer downgrades a healthy workload when the write was refused, and its
          ``fail`` task parses.
  0.4.0:
    release_date: "2026-12-29"
    changes:
      release_summary: Day-two work with no ``helm`` or ``kubectl``, a plan of a run's changes, and an SDK for collections of Go modules.
      major_changes:
        - The callback ``kubego.core.plan`` lists a run's changes after the recap, and can write them as JSON.
        - helm_rollback, helm_list, helm_test, k8s_configmap, k8s_secret, k8s_job and k8s_port_forward are new modules.
        - "``kubego-sdk`` makes, documents, installs and packs collections of Go modules on this runtime. See ``docs/sdk.md``."
      minor_changes:
        - Diffs leave out the last-applied annotation unless it is the only change. That of a recreation says so, and shows only what
          the definition changes.
        - k8s - ``patch_all`` patches every object that matches ``label_selectors``.
        - k8s - ``prune_set`` with ``state=absent`` and no definition removes the whole set.
        - k8s, k8s_json_patch - ``subresource`` writes ``status``, ``approval``, ``resize`` or ``ephemeralcontainers``.
        - k8s_exec, k8s_cp - ``pod`` may be a workload, such as ``deployment/web``, and ``label_selectors`` is new. So may the ``name``
          of k8s_log.
        - helm - ``upgrade_crds`` creates and updates the ``crds/`` of a chart and its subcharts. Without it, an upgrade warns when they
          are stale.
        - helm - ``server_side=true`` and ``force_conflicts`` work. ``auto`` applies on the server if the last revision was, and still
          overwrites others' edits unless ``force_conflicts`` is set to false.
        - helm, helm_template - ``values_files`` and a local ``chart_ref`` are also searched like ``files/``, and values files may be vaulted.
        - helm_info - ``history`` is new.
        - kustomize lookup - ``load_restrictor`` is new.
        - kubectl connection - a task starts sooner, and three shells wait in a container rather than two.
        - kubevirt.core and community.okd work beside the redirects. ``make install-compat`` links your own copy of kubernetes.core into
          them; after ``ansible-galaxy``, run ``ansible localhost -m kubernetes.core.link_real``.
        - ansible-lint accepts the names of kubernetes.core with the redirects, and checks the options of kubego.core tasks.
          ``ansible-doc -l kubernetes.core`` lists the redirected modules.
        - The tarball for one platform fits Ansible Galaxy's 20 MB. Its binaries are compressed by xz and unpacked on first use;
          ``make dist`` needs python3 for that, or ``COMPRESS=never``.
        - Go modules - ``Module.Check``, which the generator and ``ansibletest`` call, refuses unknown flags, types that cannot be bound
          and bad defaults.
        - Go modules - options can be typed maps, integers of any size, durations and file modes.
        - Go modules - ``Task.WriteFile``, ``EditFile``, ``RunToRead`` and ``RunToChange`` honour check mode, ``ansible.Facts`` returns
          facts, and the package ``ansibletest`` runs a module without Ansible.
      security_fixes:
        - Go modules - the flag ``secret`` masks numbers and the values of dictionaries throughout the result, not only in ``invocation``.
        - Go modules - an error about a ``private`` option's choices or sub-options does not quote its value.
      bugfixes:
        - helm - a release can be upgraded after its CRD has stopped serving the version in the deployed manifest.
        - helm - a rollback by ``atomic`` keeps the record's labels valid, so the next task still sees an edited subchart.
        - helm - a rollback by ``atomic`` keeps the fields that others have set in an object that the failed revision had dropped.
        - helm - a rollback by ``atomic`` does not delete a CRD that the failed chart had moved from ``crds/`` to its templates, and does
          not return to a failed revision that Helm marked as superseded.
        - helm - a failed ``repair_drift`` no longer advises ``merge_type``.
        - Before Kubernetes 1.30, a copy or a command with input says so if its SPDY stream is declined, rather than show an empty 403.
        - Go modules - a result with ``changed`` set to true is reported as changed, also without ``SetChanged``.
        - Go modules - a ``time.Duration`` option takes ``1m30s``, and reads a bare number as seconds, not nanoseconds.
        - Go modules - a ``program.Call`` with no ``MaxOutput`` may print 16 MiB, where it could print nothing.
  0.4.1:
    release_date: "2026-12-30"
    changes:
      release_summary: Faster tasks in pods, and faster Helm tasks.
      minor_changes:
        - kubectl connection - a run's commands and file copies share one process, rather than start the binary each.
          ``kubego_reuse_connections`` turns this off too.
        - Helm modules - a task on the controller starts the next one's process ahead of time.
          ``kubego_reuse_connections`` turns this off too.
        - Go modules - ``Task.ReadArgsFrom``, ``Client.CloseIdleConnections`` and ``program.HasTerminal`` are new.
  0.5.0:
    release_date: "2026-12-31"
    changes:
      release_summary: Safe defaults, runs under AWX and the Ansible Operator, and Helm deploys that are faster and have a true diff.
      major_changes:
        - helm, helm_rollback - the diff and the plan come from each live object before and after, in check mode too. Objects are read
          and written side by side, and only if they would change.
        - Playbooks run under ansible-runner, AWX and the Ansible Operator. See ``docs/awx.md`` and ``docs/operator.md``.
      breaking_changes:
        - A task fails, before any request, if ``module_defaults`` under a name of kubernetes.core or community.kubernetes set an
          option that did not reach it. Give ``group/kubego.core.k8s`` or ``group/kubego.core.helm`` the same defaults.
        - With the redirects, the old groups' defaults reach every module of the new groups. If one refuses a default, as k8s_taint
          does ``namespace``, move that default to the modules that take it.
        - >-
          A run keeps a credential plugin's answer only for the plugins of AWS, Google Cloud and Azure, and only while their login
          files are unchanged. Set ``kubego_reuse_credentials: true`` for another plugin that is slow.
        - >-
          ``api_key`` or ``password`` replaces the kubeconfig's client certificate, which used to decide the user. For a gateway that
          needs both, give ``client_cert`` too.
        - An empty ``kubeconfig`` or ``context`` fails if the current context would then choose among several clusters. To mean the
          current context, use ``| default(omit, true)``.
        - In a pod whose kubeconfig leads to another cluster, the k8s modules, the lookup and the inventory fail rather than act on
          the pod's own. Set ``kubeconfig`` or ``context``, or ``KUBECONFIG=/dev/null`` for the pod's own.
        - Where ``kubeconfig`` lists several files and one is missing, no later file sets the current context. Set ``context``, or
          drop the missing path.
        - >-
          ``-v`` does not print a result that holds a Secret, a release's values, a rendered chart, a token or a kubeconfig. To see
          one, register it and use ``debug``.
        - A module on a remote host stops at its task's ``timeout``. Use ``async`` for work that must outlast the task.
        - A request whose admission webhook cannot be reached is repeated within ``request_timeout``. Lower that to fail sooner.
        - >-
          Deletes go in the background, as with kubectl, so a Job's pods go with it. ``delete_options: {propagationPolicy: Orphan}``
          keeps them.
        - >-
          ``state: present`` waits for a terminating object that only Kubernetes' own finalizers hold, and then creates it. Use
          ``state: patched`` to edit such an object.
        - A manifest with two objects and no ``---`` between them fails the task, where the first was lost. Add the separator.
        - >-
          k8s - ``prune_set`` keeps what Helm's, Flux's or Argo CD's annotation says to keep. To delete such an object, remove the
          mark or use ``state: absent``. Under the Ansible Operator it now prunes, so mark any member that must stay.
        - >-
          k8s_secret, k8s_configmap - keys that others wrote stay. Set ``exclusive: true`` to remove them. An env file's bare word
          that names no variable is an error; write ``KEY=`` for an empty value.
        - >-
          k8s_taint - ``replace`` keeps the taints that Kubernetes manages. To remove one, name it under ``state: absent``.
        - helm - an object that now belongs to another release or to a ``prune_set`` is kept, with a warning. An uninstall therefore
          needs the right to get the release's objects.
        - helm - a key that a chart drops from ``stringData`` leaves the Secret. Put it back in the chart if pods still need it.
        - helm - check mode fails for a kind that nothing would provide. Preview with ``--check``, so that an earlier task's CRD
          counts.
        - helm - with ``server_side``, a key whose value is null is stored as an empty text, as by Helm 4. In a pod template that
          restarts the pods at the next upgrade; drop the key from the chart if it is not wanted.
        - helm - after a refused write, an install or upgrade starts no more. Run it again once the cause is fixed.
        - helm - ``upgrade_crds`` does not set CRDs back to an older chart's, no upgrade deletes a CRD that moved to ``crds/``, and no
          rollback deletes one. Use k8s to do any of these on purpose.
        - helm - a password that a chart looks up and shows only as a hash starts an upgrade when it changes, so a release with a
          stale hash is upgraded once.
        - Helm modules - ``kubectl`` in a post-renderer or plugin reaches the task's cluster. ``KUBECONFIG`` may now be a list of
          files, so drop ``--kubeconfig "$KUBECONFIG"`` from such scripts.
        - The plan lists a Helm hook's object that is made anew as a ``replace``, and a Secret's keys under ``data``. A hook's Job or
          Pod is a ``create`` with the new key ``temporary``. Adjust a gate that refuses every ``replace``.
        - >-
          A plan is not ``complete`` after a failure in a preview that was ignored, rescued or passed over by
          ``continue_on_error``, after a change or a skip by the real
          kubernetes.core, community.okd or kubevirt.core, or if a later playbook did not run. To pass a gate again, fix the failing
          task or give it ``when: not ansible_check_mode``, and move such tasks to kubego.core. Have the gate remove the plan's file
          before the run, since Ansible starts no callback if the first playbook does not load.
        - Go modules - run ``kubego-sdk generate`` after taking this runtime. It refuses ``file``, ``vault`` or ``template`` on a
          sub-option, where they did nothing; drop the flag. Exported names that the guides do not show may have gone.
      minor_changes:
        - A credential plugin has five minutes of its own, and what it asks of the user is shown at once. A relative path that exists
          only beside the kubeconfig is found there.
        - k8s - a task reads its objects side by side before it writes them in order, so a write or a delete costs one round trip.
        - k8s_service, k8s_secret and k8s_configmap take ``wait_timeout``.
        - The plan counts the commands and other tasks that check mode skipped. Its JSON, still of format 1, has the new keys
          ``incomplete_reasons`` and ``not_previewed_tasks``.
        - The plan is grouped by cluster, under its context's name. A run on several hosts lists its changes by kind and name, in the
          JSON too, where their order depended on the forks.
        - "``KUBEGO_PLAN_MARKDOWN=FILE`` writes the plan for a pull request's comment."
        - The Helm standby and the command server are gone. A run has one helper process.
        - Go modules - ``Spec.Sensitive``, ``Task.SensitiveIfHolds`` and ``Task.Announce`` are new.
      security_fixes:
        - kubectl connection - each command is its own request. Waiting shells hid commands from the audit log and from admission, and
          outlived a revoked right.
        - After a task switches a credential plugin's login, later tasks act as the new user.
        - k8s_secret, k8s_configmap - a replaced value does not live on in kubectl's last-applied annotation.
        - On ansible-core 2.22, the plan's files mask the secrets that Ansible masks on the screen.
      bugfixes:
        - A kept connection that died silently no longer fails the next task.
        - No list runs for ever, and a read from the Ansible Operator's cache never spares a write.
        - k8s_job, helm_test, waits and hooks gather logs while pods run, so rotation or a pod's deletion no longer loses them. A
          killed pod or a sidecar is not given as the cause of a failure.
        - A Service's port with a fixed ``nodePort`` can be renumbered.
        - k8s - ``prune_set`` does not fail because a CRD was deleted while it looked.
        - k8s_scale returns a custom resource as it is after the wait.
        - helm - a release's own objects never start an upgrade that drops or regenerates them.
        - >-
          helm - ``update_repo_cache`` does not wait for a silent repository that the chart does not use, and works with ``state:
          absent``.
        - helm_rollback keeps how earlier revisions were applied.
        - helm_test runs a hook with two names for one event once, where it panicked.
        - A plan file that cannot be written is removed, and beside a JSON stdout callback the plan goes to standard error.
        - On Linux, a file that a module replaces keeps its ACL and extended attributes.
  0.6.0:
    release_date: "2026-12-31"
    changes:
      release_summary: Previews that see earlier tasks' content, runs that keep to a reviewed plan, and many releases from one task.
      major_changes:
        - Under ``--check``, reads and writes see what earlier tasks would have written, releases and Helm's repositories too. See ``docs/preview.md``.
        - With ``KUBEGO_PLAN_EXPECT``, a run refuses every write that its reviewed plan lacks. See ``docs/review.md``.
        - With ``kubego_read_only``, a preview sends only reads, and a real run refuses every write to a cluster or through ``httpclient``.
        - helm_releases is a new module, which deploys many releases side by side in the order of their ``needs``, and prunes those that have left its list.
        - Editors complete and explain the modules through Ansible's language server, and ``help MODULE`` works in ``ansible-console``.
        - >-
          ``make release`` and ``kubego-sdk release`` make tarballs for four platforms, an SBOM, notes and checksums. Installing from these needs no Go.
      breaking_changes:
        - A preview fails where the real run would, as on a JSON patch of a field that an earlier task does not create, or the rollback
          of a release that has one revision. Correct the task.
        - >-
          The ``k8s`` lookup under ``--check`` sees what earlier tasks would have written. For the real cluster, give its task ``check_mode: false``.
        - >-
          In a preview, a task on a remote host does not see what another host's task, or the controller's, would create, but for
          Namespaces and kinds. It warns, and may fail. Give it ``delegate_to: localhost``.
        - helm - the values of a vaulted values file are masked in diffs and plans. To see one, such as a replica count, move it to a plain values file.
        - >-
          The values of an object from a vaulted ``src``, ``template``, ``from_files`` or ``from_env_file`` are masked in that task's diff,
          its printed result and the plan. To see an object's, move it to a plain file.
        - An installed collection has its binaries in ``libexec``, not ``bin``. Change the path in an image build or a script that names it.
        - The redirects of an earlier release lack helm_releases. Install them again, with ``--force``.
        - From ansible-core 2.21 on, a result has ``invocation`` only on request, as with every module. Set ``ANSIBLE_INJECT_INVOCATION=true`` to keep it.
        - A float in hexadecimal, such as ``0x1p2``, is refused, as in Ansible. Write it in decimal.
        - Go modules - run ``kubego-sdk generate`` again. It refuses what follows, as ansibletest does.
        - Go modules - an option or alias that is named like a credential must have the flag ``secret``, or ``notsecret`` if it is none.
        - Go modules - an option may have no unknown tag but ``json``, ``yaml``, ``xml`` and ``toml``. Remove it. The tag ``deprecated``
          must hold a version or a date, so move its text to the comment.
        - Go modules - a rule must name real sub-options, and a ``RequiredIf`` a value that its option can have. Such a rule never applied, so correct it.
        - Go modules - an omitted struct option has its sub-options' defaults. To tell whether it was given, ask ``task.Given`` or make it a pointer.
        - >-
          Go modules - a sub-option's ``env`` variable no longer creates its parent, nor satisfies the parent's ``required`` or a rule that
          names it. Give the parent ``default:"{}"`` in their place.
        - Go modules - a boolean word no longer picks a choice that merely means the same, as ``off`` did ``n``. Write the choice itself.
        - Go modules - ``choices`` also bind an ``any`` option, and a type with ``DecodeOption``. Drop the tag if it was only documentation.
      minor_changes:
        - >-
          The annotation ``kubego.core/protect: "true"`` keeps every module from deleting, recreating, evicting or uninstalling an object,
          and the Namespace or CRD that holds it. So deleting one of those first lists what it holds, and deleting a custom resource
          lists the claims of its namespace. A list that is forbidden does not stop the delete.
        - k8s, helm - ``restart_on_config`` rolls pods when a ConfigMap or Secret that they use changes. Turning it on rolls them once.
        - k8s, helm, helm_rollback - ``ignore_fields`` leaves fields to others once the object exists.
        - helm, helm_template - ``patches`` edits what a chart renders.
        - helm - ``labels`` sets a release's own labels.
        - helm, helm_rollback - ``hidden_fields`` masks values and fields by their paths. A rollback, an uninstall and ``reuse_values``
          keep masking what was hidden when a revision was made, from this release on.
        - k8s_info - ``decode_secrets`` adds a Secret's text values under ``stringData``.
        - >-
          ``template`` takes a folder or a glob.
        - The plan marks a change that the server has not validated, and says what goes with a deleted Namespace or CRD. Its JSON has the
          new keys ``unvalidated``, ``contents`` and ``review``, and stays version 1.
        - >-
          The plan counts a task that ``when: not ansible_check_mode`` skipped as not previewed.
        - A preview that writes the plan's file also says what is known only when it runs, for which it renders each changed chart again.
          Only a plan of this release or a later one can be applied.
        - Modules' pages give ``version_added``, ``returned`` and samples, and an installed collection has ignore files for ``ansible-test sanity``.
        - >-
          ``make dist`` and ``kubego-sdk dist`` record the ``repository`` that Galaxy demands, and warn if there is none.
        - Integers and floats may be written ``1_000``, and integers ``1e3``, as in Ansible.
        - Go modules - rules on sub-options, ``RequiredOneOfIf``, numeric choices, the types ``Bytes``, ``Bits`` and ``JSON``, deprecations,
          and your own routing in ``meta/runtime.in.yml``.
        - Go modules - ``module_utils/httpclient`` is an HTTP client for web APIs, which masks credentials and refuses writes in check mode.
        - Go modules - those for Kubernetes share the run's connection and credential once they are rebuilt. See ``examples/platform``.
      security_fixes:
        - >-
          ``invocation`` showed the password of a ``proxy`` that is written with no scheme.
        - A secret is masked in messages also where it is percent-encoded.
        - On ansible-core 2.22, progress lines mask vaulted values, and Ansible masks the tokens and passwords that our plugins are given.
      bugfixes:
        - Polled ``async`` tasks work on ansible-core 2.21 and later.
        - k8s_job - a Job whose credential expires just as its wait begins is left running, and the error says so.
        - k8s_cp - a file that another fork has just copied is no longer taken for a special file.
        - "With ``wait_timeout: 0``, the one read may take as long as ``request_timeout``, and not only three seconds."
        - helm - under ``--check``, a task after ``update_repo_cache`` previews the chart's version that the run would find.
        - helm - with ``server_side``, a key of ``stringData`` that another manager has edited is overwritten, as by Helm 4, where the task failed.
        - The preview of a server-side apply that adopts fields, or follows a patched revision, shows what the run does.
        - Go modules - ``MutuallyExclusive`` checked only a list's last item. ``RequiredIf`` never fired on a ``secret`` or ``private``
          option, nor on a duration or a mode in another spelling.
