---
shop_namespace: shop
shop_version: "1.37"
# In seconds, for each wait.
shop_timeout: 300
