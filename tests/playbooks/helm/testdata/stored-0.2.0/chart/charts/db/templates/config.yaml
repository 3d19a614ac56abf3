apiVersion: v1
kind: ConfigMap
metadata: {name: shop-db}
data:
  {{- if .Values.versioned }}
  major: "{{ .Capabilities.KubeVersion.Major }}"
  {{- end }}
  token: {{ randAlpha 12 }}
