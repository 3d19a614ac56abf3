dependencies: [{name: sub, version: 0.1.0}]
