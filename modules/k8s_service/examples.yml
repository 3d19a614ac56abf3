- name: Expose an app's port
  kubego.core.k8s_service:
    name: web
    namespace: shop
    selector: {app: web}
    ports:
      - {name: http, port: 80, targetPort: 8080}

- name: Remove the Service
  kubego.core.k8s_service:
    name: web
    namespace: shop
    state: absent
