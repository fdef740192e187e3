apiVersion: v1
kind: Secret
metadata: {name: password}
stringData: {password: none}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  annotations: {genstamp.io/deployment-id: release-{{ .Release.Revision }} }
spec:
  replicas: 1
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers: [{name: app, image: {{ .Values.image }} }]
---
apiVersion: batch/v1
kind: Job
metadata:
  name: migrate-{{ .Release.Revision }}
  labels: {fares: {{ .Values.job }} }
spec:
  template:
    spec:
      restartPolicy: Never
      containers: [{name: migrate, image: sound}]
---
apiVersion: batch/v1
kind: Job
metadata:
  name: prepare
  labels: {fares: completes}
  annotations:
    helm.sh/hook: pre-install
    helm.sh/hook-delete-policy: hook-succeeded
spec:
  template:
    spec:
      restartPolicy: Never
      containers: [{name: prepare, image: sound}]
---
apiVersion: shop.example/v1
kind: Scraper
metadata: {name: web}
spec: {path: /metrics}
---
apiVersion: shop.example/v1
kind: Database
metadata: {name: orders}
spec: {fares: {{ .Values.database }}, image: {{ .Values.databaseImage }} }
---
apiVersion: shop.example/v1
kind: Route
metadata: {name: web}
spec: {fares: {{ .Values.route }} }
---
apiVersion: shop.example/v1
kind: Cache
metadata: {name: sessions}
spec: {fares: {{ .Values.cache }} }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: queue
spec:
  replicas: 3
  updateStrategy: {type: OnDelete}
  selector:
    matchLabels: {app: queue}
  template:
    metadata:
      labels: {app: queue}
    spec:
      containers: [{name: app, image: {{ .Values.queueImage }} }]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  maxReplicas: 3
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ .Values.scaleTarget }} }
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: platform}
spec:
  path: ./platform
  images: [{name: worker, newName: {{ .Values.workerImage }} }]
