- example.settings.probe:
    src: secret.txt
