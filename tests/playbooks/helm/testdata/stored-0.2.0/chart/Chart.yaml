apiVersion: v2
name: shop
version: 0.1.0
description: A chart whose release version 0.2.0 of the collection stored
dependencies: [{name: db, version: 0.1.0, alias: store}]
