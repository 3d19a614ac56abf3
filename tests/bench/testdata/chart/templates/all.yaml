{{- range $i := until (div .Values.objects 4 | int) }}
{{- $metadata := printf "{name: shop-%d, labels: {app: shop}}" $i }}
---
{apiVersion: v1, kind: ConfigMap, metadata: {{ $metadata }}, data: {revision: "{{ $.Values.revision }}"}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {{ $metadata }} }
---
{apiVersion: v1, kind: Service, metadata: {{ $metadata }}, spec: {ports: [{port: 80}]}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{ $metadata }}
spec:
  replicas: 0
  selector: {matchLabels: {part: shop-{{ $i }} }}
  template:
    metadata: {labels: {app: shop, part: shop-{{ $i }}, revision: "{{ $.Values.revision }}"}}
    spec: {containers: [{name: app, image: "nginx:{{ if $i }}1{{ else }}{{ $.Values.tag }}{{ end }}"}]}
{{- end }}
