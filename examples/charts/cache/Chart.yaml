apiVersion: v2
name: cache
description: A cache for the demo's shop
version: 0.1.0
