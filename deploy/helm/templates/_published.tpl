{{/*
The key facts.json of the ConfigMap: what the CLI needs to know of the values outside config.
kube.Facts reads it, and passes over keys that it does not know. Never change the meaning of one.
*/}}
{{- define "genstamp.publishedFacts" -}}
{{- $values := .Values -}}
{{- $ownGroups := (include "genstamp.settings" . | fromJson).ownGroups -}}
{{- $facts := dict
  "bypass" (concat ($values.crdWebhook.bypass | default list) ($values.platformDefaults.bypass | default list))
  "stampRules" $values.stampWebhook.rules
  "skipGroups" (concat ($values.stampWebhook.skipGroups | default list) ($values.platformDefaults.skipGroups | default list))
  "canRegister" (not (empty (include "genstamp.keepsCABundle" .)))
  "addedCRDOverrides" (ternary 0 1 (empty $ownGroups))
  "addedStampOverrides" (len ($values.platformDefaults.stampOverrides | default list)) -}}
{{- if include "genstamp.hasOwnGroups" . }}{{ $_ := set $facts "ownGroups" ($ownGroups | default list) }}{{ end -}}
{{- if $values.monitor.enabled -}}
  {{- $_ := set $facts "monitor" (dict "apiGroups" (uniq $values.monitor.apiGroups) "grace" (toString $values.monitor.grace)) -}}
{{- end -}}
facts.json: {{ toJson $facts | toJson }}
{{- end -}}
