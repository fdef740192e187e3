{{- $config := include "genstamp.config" . | fromJson }}
{{- /* Pods of 0.1 read this file whenever they start, and refuse the keys that came later. */}}
{{- if and .Release.IsUpgrade (not (include "genstamp.configDelivery" . | fromJson).volumes) }}
{{- range (lookup "apps/v1" "ReplicaSet" .Release.Namespace "").items }}
{{- $labels := .metadata.labels | default dict }}
{{- if and .spec.replicas (eq (get $labels "app.kubernetes.io/name") "genstamp") (hasPrefix "0.1." (get $labels "app.kubernetes.io/version")) }}
{{- $config = set (omit $config "status") "stamp" (omit $config.stamp "skipUsers" "history" "scope" "ownGroups" "plainManagers") }}
{{- end }}
{{- end }}
{{- end }}
# For people and the CLI to read. The pods carry their own copy, unless it is very large.
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "genstamp.metadata" . | nindent 2 }}
data:
  config.yaml: |
    {{- toYaml $config | nindent 4 }}
  {{- include "genstamp.publishedFacts" . | nindent 2 }}
