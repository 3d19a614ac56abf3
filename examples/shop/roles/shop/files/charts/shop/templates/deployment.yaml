apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {app: {{ .Release.Name }}}
  template:
    metadata:
      labels: {app: {{ .Release.Name }}}
    spec:
      serviceAccountName: shop
      # BusyBox's server ignores SIGTERM.
      terminationGracePeriodSeconds: 1
      containers:
        - name: web
          image: {{ printf "busybox:%v" .Values.version | quote }}
          command: [httpd, -f, -p, "8000", -h, /site]
          ports:
            - {name: http, containerPort: 8000}
          readinessProbe:
            httpGet: {path: /, port: http}
            periodSeconds: 2
          envFrom:
            - secretRef: {name: database}
          volumeMounts:
            - {name: site, mountPath: /site}
      volumes:
        - {name: site, configMap: {name: site}}
