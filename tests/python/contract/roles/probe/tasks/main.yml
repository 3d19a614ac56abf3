- contract:
  register: found
  failed_when: found.may_set_diff != expected
