apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}}
data: {v: {{ toJson .Values | quote }}}
