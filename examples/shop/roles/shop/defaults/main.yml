---
shop_version: "1.37"
shop_replicas: 1
# In seconds, for each wait.
shop_timeout: 300
