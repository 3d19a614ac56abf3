- name: Copy what a folder holds into a container
  kubego.core.k8s_cp:
    namespace: shop
    pod: web-0
    local_path: site/
    remote_path: /usr/share/nginx/html

- name: Write a file that an init container waits for
  kubego.core.k8s_cp:
    namespace: shop
    pod: web-0
    container: await-licence
    content: "{{ licence_key }}"
    remote_path: /shared/licence

- name: Fetch a database dump
  kubego.core.k8s_cp:
    namespace: shop
    label_selectors: [app=db, role=primary]
    state: from_pod
    remote_path: /backup/shop.dump
    local_path: /srv/backups/shop.dump
