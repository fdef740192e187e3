{{/*
The configuration, as JSON. The user's overrides come first. A released CLI refuses a key that it
does not know, so scope, ownGroups and plainManagers are written only where they change something.
*/}}
{{- define "genstamp.config" -}}
{{- $settings := include "genstamp.settings" . | fromJson -}}
{{- $config := merge (dict "apiVersion" "genstamp.io/v1alpha1" "kind" "Config") (deepCopy .Values.config) -}}

{{- $crds := set ($config.crds | default dict) "level" $settings.level -}}
{{- $ownCRDs := list -}}
{{- range $settings.ownGroups }}{{ $ownCRDs = append $ownCRDs (printf "*.%s" .) }}{{ end -}}
{{- with $ownCRDs -}}
  {{- $_ := set $crds "overrides" (append ($crds.overrides | default list) (dict "match" . "level" "deny" "reason" "in ownGroups")) -}}
{{- end -}}

{{- $given := $config.stamp | default dict -}}
{{- $stamp := set (omit $given "scope" "ownGroups" "plainManagers") "history" $settings.history -}}
{{- $_ := set $stamp "overrides" (concat ($given.overrides | default list) (.Values.platformDefaults.stampOverrides | default list) | default list) -}}
{{- with $given.plainManagers }}{{ $_ := set $stamp "plainManagers" . }}{{ end -}}
{{- if eq $settings.scope "known" -}}
  {{- $_ := set $stamp "scope" "known" -}}
  {{- with concat ($given.ownGroups | default list) $settings.ownGroups | uniq }}{{ $_ := set $stamp "ownGroups" . }}{{ end -}}
{{- end -}}
{{- set (set $config "crds" $crds) "stamp" $stamp | toJson -}}
{{- end -}}

{{/*
How a pod gets the configuration: JSON with an argument, and lists of env, volumeMounts and volumes.

Each pod carries its own copy, so that a bad upgrade cannot stop an old pod from starting again.
Linux limits a variable to 128 KiB, so a larger configuration is mounted from the ConfigMap.
A dollar sign is written as a JSON escape, since the kubelet would expand $(NAME).
*/}}
{{- define "genstamp.configDelivery" -}}
{{- $text := include "genstamp.config" . | replace "$" `\u0024` -}}
{{- if lt (len $text) 120000 -}}
{"arg": "--config-env=GENSTAMP_CONFIG", "env": [{"name": "GENSTAMP_CONFIG", "value": {{ toJson $text }}}], "volumeMounts": [], "volumes": []}
{{- else -}}
{"arg": "--config=/etc/genstamp/config.yaml", "env": [],
 "volumeMounts": [{"name": "config", "mountPath": "/etc/genstamp", "readOnly": true}],
 "volumes": [{"name": "config", "configMap": {"name": {{ include "genstamp.fullname" . | toJson }}}}]}
{{- end -}}
{{- end -}}

{{/* The annotations of a pod that reads the configuration, which is read once at start-up. */}}
{{- define "genstamp.podAnnotations" -}}
{{- merge (dict "checksum/config" (include "genstamp.config" . | sha256sum)) (.Values.podAnnotations | default dict) | toYaml -}}
{{- end -}}
