- name: Store a folder, a file under another name, and a value
  kubego.core.k8s_configmap:
    name: web
    namespace: shop
    from_files: [conf.d/, nginx.conf=nginx-production.conf]
    data: {LOG_LEVEL: info}
    labels: {app: web}

- name: Store an env file, for a container's envFrom
  kubego.core.k8s_configmap:
    name: web-env
    namespace: shop
    from_env_file: production.env
