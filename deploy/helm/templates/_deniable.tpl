{{/*
CEL that is true of a CRD that could be denied: "true", "false", or a test of its name. That takes a
rule at deny level, and a CRD at deny level by the first override that matches it, or by default.

An override that lowers the level and expires is passed over, so a CRD that is denied on either side
of the date counts. The API server limits an expression's size and depth; past those, all CRDs count.
*/}}
{{- define "genstamp.deniable" -}}
{{- $crds := (include "genstamp.config" . | fromJson).crds -}}
{{- $rules := (include "genstamp.facts" . | fromJson).RuleLevels -}}
{{- range $id, $level := $crds.rules }}{{ $_ := set $rules $id (toString $level) }}{{ end -}}
{{- $otherwise := eq (toString $crds.level) "deny" -}}
{{- /* Neighbours with the same answer make one run. */ -}}
{{- $runs := list -}}
{{- range $crds.overrides -}}
  {{- $denies := eq (toString .level) "deny" -}}
  {{- if or $denies (not .expires) -}}
    {{- if or (not $runs) (ne (last $runs).denies $denies) }}{{ $runs = append $runs (dict "denies" $denies "globs" list) }}{{ end -}}
    {{- $_ := set (last $runs) "globs" (concat (last $runs).globs .match) -}}
  {{- end -}}
{{- end -}}
{{- if and $runs (eq (last $runs).denies $otherwise) }}{{ $runs = initial $runs }}{{ end -}}
{{- $test := "" -}}
{{- range $runs }}{{ $test = printf "%s%s ? %t : " $test (include "genstamp.nameIn" .globs) .denies }}{{ end -}}
{{- if not (has "deny" (values $rules)) -}}
false
{{- else if or (gt (len $runs) 20) (gt (len $test) 90000) -}}
true
{{- else -}}
{{ $test }}{{ $otherwise }}
{{- end -}}
{{- end -}}

{{/* CEL that is true if the CRD's name fits one of a list of globs. */}}
{{- define "genstamp.nameIn" -}}
{{- $names := list }}{{ $patterns := list -}}
{{- range . -}}
  {{- if regexMatch `^[a-z0-9.-]+$` . }}{{ $names = append $names . -}}
  {{- else }}{{ $patterns = append $patterns (replace "." `\.` . | replace "*" ".*" | replace "?" ".") }}{{ end -}}
{{- end -}}
(object.metadata.name in {{ toJson $names }}{{ with $patterns }} || object.metadata.name.matches({{ join "|" . | printf "^(%s)$" | toJson }}){{ end }})
{{- end -}}

{{/* The failure policy of crds.genstamp.io. */}}
{{- define "genstamp.crdFailurePolicy" -}}
{{- .Values.crdWebhook.failurePolicy | default (ternary "Ignore" "Fail" (eq (include "genstamp.deniable" .) "false")) -}}
{{- end -}}
