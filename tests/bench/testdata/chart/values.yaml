# A quarter each are ConfigMaps, ServiceAccounts, Services and Deployments.
objects: 60
# Changes every ConfigMap and Deployment.
revision: 1
# Changes the image of one Deployment.
tag: 1
