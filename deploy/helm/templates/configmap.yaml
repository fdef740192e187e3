{{- $values := .Values }}
{{- /* What the CLI needs of the values outside config. kube.ChartValues reads it. Never change the meaning of a key. */}}
{{- $published := dict
  "bypass" (concat ($values.crdWebhook.bypass | default list) ($values.platformDefaults.bypass | default list))
  "stampRules" $values.stampWebhook.rules
  "skipGroups" (concat ($values.stampWebhook.skipGroups | default list) ($values.platformDefaults.skipGroups | default list)) }}
{{- if $values.monitor.enabled }}
{{- $_ := set $published "monitor" (dict "apiGroups" (uniq $values.monitor.apiGroups) "grace" (toString $values.monitor.grace)) }}
{{- end }}
# For people and the CLI to read. The pods carry their own copy, unless it is very large.
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "genstamp.metadata" . | nindent 2 }}
data:
  config.yaml: |
    {{- include "genstamp.config" . | fromJson | toYaml | nindent 4 }}
  facts.json: {{ toJson $published | toJson }}
