apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}-test
  annotations:
    helm.sh/hook: test
stringData:
  password: {{ .Values.password | quote }}
