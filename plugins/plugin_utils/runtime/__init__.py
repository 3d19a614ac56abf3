"""Runs a collection's Go modules. kubego-sdk copies this folder, so it knows nothing of Kubernetes or of kubego.core.

What action.py imports is compiled once for a run. A part that few runs need is imported where it is used, and so in
each task.
"""

NAME = ".".join(__name__.split(".")[1:3])
