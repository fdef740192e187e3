{{/* "true" if the replicas write the webhooks' rules. That takes the rights that caBundle does. */}}
{{- define "genstamp.dynamic" -}}
{{- if and (ne (toString .Values.registration) "static") (include "genstamp.keepsCABundle" .) }}true{{ end -}}
{{- end -}}

{{/* The metadata of a webhook configuration. Takes (list $ request), where the request is for the replicas. */}}
{{- define "genstamp.webhookMetadata" -}}
{{- $ := first . -}}
{{- $annotations := $.Values.webhookAnnotations | default dict | deepCopy -}}
{{- if include "genstamp.dynamic" $ }}{{ $_ := set $annotations (include "genstamp.generated" $ | fromJson).RulesKey (last . | toJson) }}{{ end -}}
name: {{ include "genstamp.fullname" $ }}
labels:
  {{- include "genstamp.labels" (list $ "webhook") | nindent 2 }}
annotations: {{ toJson $annotations }}
{{- /* They must go when the namespace does. The pods see to that, but static rules hold even if no pod can. */}}
{{- if not (include "genstamp.dynamic" $) }}
{{- with (lookup "v1" "Namespace" "" $.Release.Namespace).metadata }}
ownerReferences:
  - {apiVersion: v1, kind: Namespace, name: {{ quote .name }}, uid: {{ quote .uid }}}
{{- end }}
{{- end }}
{{- end -}}

{{/* Takes (list $ path). There is no caBundle: the webhook writes it, so Helm never owns it. */}}
{{- define "genstamp.webhookClient" -}}
{{- $ := first . -}}
admissionReviewVersions: [v1]
sideEffects: None
clientConfig:
  service:
    name: {{ include "genstamp.fullname" $ }}
    namespace: {{ $.Release.Namespace | quote }}
    port: {{ $.Values.service.port }}
    path: {{ last . }}
{{- end -}}

{{/*
CEL that is true if a group is in a list of groups and *.suffixes. Takes (list expression groups).
Here and below, values enter CEL as JSON, whose strings are CEL strings too.
*/}}
{{- define "genstamp.groupIn" -}}
{{- $exact := list }}{{ $suffixes := list -}}
{{- range last . -}}
  {{- if hasPrefix "*" . }}{{ $suffixes = append $suffixes (trimPrefix "*" .) }}{{ else }}{{ $exact = append $exact . }}{{ end -}}
{{- end -}}
({{ first . }} in {{ toJson $exact }}{{ range $suffixes }} || {{ first $ }}.endsWith({{ toJson . }}){{ end }})
{{- end -}}
