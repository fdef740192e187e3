{{/* Fails without the two values that have no default. One message names all that is missing. */}}
{{- define "genstamp.checkRequired" -}}
{{- $missing := list -}}
{{- if not (kindIs "slice" .Values.ownGroups) -}}
  {{- $missing = append $missing "Set ownGroups to the API groups that your own teams write: --set 'ownGroups={example.com}'. genstamp denies CRDs and stamps objects there. 'ownGroups={}' is none, and 'ownGroups={*}' is every group, other people's too." -}}
{{- end -}}
{{- if not .Values.image.repository -}}
  {{- $missing = append $missing "Set image.repository to an image that you have pushed, or install the chart that `make publish` pushes, which names one." -}}
{{- end -}}
{{- with $missing }}{{ fail (printf "\n%s" (join "\n" .)) }}{{ end -}}
{{- end -}}

{{/*
The configuration, as JSON. It always has ownGroups, as a file without that key covers every group.
`--set 'ownGroups={}'` gives one empty entry, which is dropped. --reuse-values skips the defaults in values.yaml.
*/}}
{{- define "genstamp.config" -}}
{{- include "genstamp.checkRequired" . -}}
{{- $config := merge (dict "apiVersion" "genstamp.io/v1alpha1" "kind" "Config") (deepCopy (.Values.config | default dict)) -}}
{{- $_ := set $config "ownGroups" (.Values.ownGroups | default list | compact | uniq) -}}
{{- $crds := $config.crds | default dict }}{{ $stamp := $config.stamp | default dict -}}
{{- if kindIs "invalid" $crds.level }}{{ $_ := set $crds "level" "warn" }}{{ end -}}
{{- if kindIs "invalid" $stamp.history }}{{ $_ := set $stamp "history" 5 }}{{ end -}}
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
