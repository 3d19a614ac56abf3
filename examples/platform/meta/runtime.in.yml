---
action_groups:
  # group/example.platform.k8s then also gives defaults to the modules of kubego.core.
  k8s:
    - metadata:
        extend_group: [kubego.core.k8s]
plugin_routing:
  modules:
    db:
      redirect: example.platform.database
      deprecation:
        removal_version: 1.0.0
        warning_text: Use example.platform.database.
