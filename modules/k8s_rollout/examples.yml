- name: Restart a Deployment and wait for its new pods
  kubego.core.k8s_rollout:
    kind: Deployment
    name: web
    namespace: shop
    state: restarted
    wait: true

- name: Hold back the rollouts of an app
  kubego.core.k8s_rollout:
    kind: Deployment
    namespace: shop
    label_selectors: [app=web]
    state: paused
