---
- name: Turn the new checkout on
  example.platform.feature_flag:
    url: "{{ flags_url }}"
    token: "{{ flags_token }}"
    name: new-checkout
    enabled: true
