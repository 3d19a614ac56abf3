replicas: 1
version: "1.37"
