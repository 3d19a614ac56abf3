image: redis
replicas: 1
