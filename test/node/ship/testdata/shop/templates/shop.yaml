apiVersion: v1
kind: Secret
metadata:
  name: web
stringData:
  password: hunter2-{{ randAlphaNum 8 }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: web
data:
  greeting: {{ .Values.greeting | quote }}
  rendering: {{ randAlphaNum 8 | quote }} # No two renderings are alike.
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      terminationGracePeriodSeconds: 0
      containers:
        - name: web
          image: {{ .Values.image }}
          command: [sh, -c, {{ .Values.run | quote }}]
{{- if .Values.migrate }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-delete-policy: {{ .Values.hookDeletePolicy }}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      terminationGracePeriodSeconds: 0
      containers:
        - name: migrate
          image: {{ .Values.image }}
          command: [sh, -c, {{ .Values.migrate | quote }}]
{{- end }}
