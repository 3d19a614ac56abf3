- name: Run the chart's tests
  kubego.core.helm_test:
    name: shop
    namespace: shop
    timeout: 2m
  register: tested

- name: Roll back if a test fails
  block:
    - name: Test the release
      kubego.core.helm_test:
        name: shop
        namespace: shop
  rescue:
    - name: Return to the revision before
      kubego.core.helm_rollback:
        name: shop
        namespace: shop
