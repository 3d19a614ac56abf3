{{- if not (lookup "v1" "Secret" .Release.Namespace "db") }}
apiVersion: v1
kind: Secret
metadata: {name: db}
stringData:
  password: {{ randAlpha 12 }}
{{- end }}
