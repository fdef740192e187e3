{{/* "true" if ownGroups is set, even to an empty list. It chooses the defaults below. */}}
{{- define "genstamp.hasOwnGroups" -}}
{{- if kindIs "slice" .Values.ownGroups }}true{{ end -}}
{{- end -}}

{{/*
The settings in effect, as JSON. values.yaml gives them no default, so that a value which is there is the user's own.
`--set 'ownGroups={}'` gives one empty entry, which is dropped.
*/}}
{{- define "genstamp.settings" -}}
{{- $settings := dict "level" "deny" "scope" "all" "history" 0 "registration" "static" "ownGroups" list -}}
{{- if include "genstamp.hasOwnGroups" . -}}
  {{- $settings = dict "level" "warn" "scope" "known" "history" 5 "registration" "dynamic" "ownGroups" (.Values.ownGroups | compact | uniq) -}}
{{- end -}}
{{- $config := .Values.config | default dict -}}
{{- range list (pick ($config.crds | default dict) "level") (pick ($config.stamp | default dict) "scope" "history") (pick .Values "registration") -}}
  {{- range $key, $value := . }}{{ if not (kindIs "invalid" $value) }}{{ $_ := set $settings $key $value }}{{ end }}{{ end -}}
{{- end -}}
{{- toJson $settings -}}
{{- end -}}
