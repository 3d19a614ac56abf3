color: red
hookColor: red
replicas: 0
extra: true
