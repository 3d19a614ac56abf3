{{- /* Each object comes as JSON text, because Helm drops some nulls from values. */}}
{{- range .Values.objects }}
---
{{ . | replace "(namespace)" $.Release.Namespace | fromJson | toYaml }}
{{- end }}
