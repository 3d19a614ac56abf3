apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-config
  labels: {tier: {{ .Values.tier }}}
data:
  color: {{ .Values.color }}
  {{- if .Values.lookup }}
  seen: {{ lookup "v1" "ConfigMap" .Release.Namespace "a" | dig "data" "color" "nothing" }}
  {{- range (lookup "v1" "Service" .Release.Namespace "").items }}
  service-{{ .metadata.name }}: {{ len .spec.ports | quote }}
  {{- end }}
  {{- end }}
{{- if .Values.secret }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}-login
  labels: {tier: {{ .Values.tier }}}
  {{- if eq .Values.secret "kept" }}
  annotations: {helm.sh/resource-policy: keep}
  {{- end }}
stringData: {color: {{ .Values.color }}}
{{- end }}
{{- if .Values.replicas }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-web
  labels: {tier: {{ .Values.tier }}}
spec:
  replicas: {{ .Values.replicas }}
  selector: {matchLabels: {app: {{ .Release.Name }}-web}}
  template:
    metadata: {labels: {app: {{ .Release.Name }}-web}}
    spec: {schedulerName: none, containers: [{name: main, image: "nginx:{{ .Values.color }}"}]}
{{- end }}
{{- if .Values.hook }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-hook
  annotations:
    helm.sh/hook: pre-install,post-upgrade,pre-rollback
    helm.sh/hook-delete-policy: {{ .Values.hook }}
data: {color: {{ .Values.color }}}
{{- end }}
{{- with .Values.extra }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ . }}}
data: {color: {{ $.Values.color }}}
{{- end }}
