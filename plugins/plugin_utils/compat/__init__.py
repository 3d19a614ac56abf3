"""Standing in for kubernetes.core: in module_defaults, in collections that build on it, and in ansible-lint."""
