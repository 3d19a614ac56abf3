{apiVersion: v1, kind: ConfigMap, metadata: {name: shop}, data: {colour: {{ .Values.colour }}, size: "{{ .Values.size }}"}}
