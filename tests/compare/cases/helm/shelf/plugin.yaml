name: shelf
version: 0.1.0
description: Serves the folder repo as a repository
downloaders: [{command: get, protocols: [shelf]}]
