---
- name: Forward a port to the shop
  kubego.core.k8s_port_forward:
    namespace: "{{ shop_namespace }}"
    target: service/shop
    port: 80
  register: shop_forward

- name: Fetch its front page
  ansible.builtin.uri:
    url: "http://127.0.0.1:{{ shop_forward.local_port }}/"
    use_proxy: false
    return_content: true
  register: shop_page
  failed_when: shop_page is failed or 'Welcome' not in shop_page.content
