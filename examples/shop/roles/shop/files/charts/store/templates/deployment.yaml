apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  # Two pods must not share the data.
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: {{ .Release.Name }}}
  template:
    metadata:
      labels: {app: {{ .Release.Name }}}
    spec:
      serviceAccountName: shop
      terminationGracePeriodSeconds: 1
      containers:
        - name: store
          image: busybox:1.37
          command: [httpd, -f, -p, "8000", -h, /data]
          {{- with .Values.login }}
          envFrom:
            - secretRef: {name: {{ . }}}
          {{- end }}
          volumeMounts:
            - {name: data, mountPath: /data}
      volumes:
        - name: data
          {{- if .Values.claim }}
          persistentVolumeClaim: {claimName: {{ .Values.claim }}}
          {{- else }}
          emptyDir: {}
          {{- end }}
