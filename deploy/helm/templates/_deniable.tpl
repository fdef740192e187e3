{{/*
CEL that is true of a CRD that could be denied: "true", "false", or a test. That takes a rule at deny level,
no exemption, and a CRD at deny level by the first override that matches it, by its group or by default.

An override that lowers the level and expires is passed over, so a CRD that is denied on either side
of the date counts. The API server limits an expression's size and depth; past those, all CRDs count.
*/}}
{{- define "genstamp.deniable" -}}
{{- $config := include "genstamp.config" . | fromJson }}{{ $crds := $config.crds -}}
{{- $rules := (include "genstamp.generated" . | fromJson).RuleLevels -}}
{{- range $id, $level := $crds.rules }}{{ $_ := set $rules $id (toString $level) }}{{ end -}}
{{- $otherwise := or (eq (toString $crds.level) "deny") (has "*" $config.ownGroups) -}}
{{- $levels := $crds.overrides | default list -}}
{{- range $config.ownGroups }}{{ $levels = append $levels (dict "match" (list (printf "*.%s" .)) "level" "deny") }}{{ end -}}
{{- /* Neighbours with the same answer make one run. */ -}}
{{- $runs := list -}}
{{- range $levels -}}
  {{- $denies := eq (toString .level) "deny" -}}
  {{- if or $denies (not .expires) -}}
    {{- if or (not $runs) (ne (last $runs).denies $denies) }}{{ $runs = append $runs (dict "denies" $denies "globs" list) }}{{ end -}}
    {{- $_ := set (last $runs) "globs" (concat (last $runs).globs .match) -}}
  {{- end -}}
{{- end -}}
{{- if and $runs (eq (last $runs).denies $otherwise) }}{{ $runs = initial $runs }}{{ end -}}
{{- $test := "" -}}
{{- range $runs }}{{ $test = printf "%s%s ? %t : " $test (include "genstamp.nameIn" (list "object.metadata.name" .globs)) .denies }}{{ end -}}
{{- $test = ternary "true" (printf "%s%t" $test $otherwise) (or (gt (len $runs) 20) (gt (len $test) 90000)) -}}
{{- $exempt := include "genstamp.exempt" $crds -}}
{{- if or (eq $test "false") (not (has "deny" (values $rules))) -}}
false
{{- else if $exempt -}}
({{ $test }}) && !({{ $exempt }})
{{- else -}}
{{ $test }}
{{- end -}}
{{- end -}}

{{/* CEL that is true of a write that is exempt by its user or by the annotation, or nothing if none can be. Takes config.crds. */}}
{{- define "genstamp.exempt" -}}
{{- $tests := list -}}
{{- with .exemptUsers }}{{ $tests = append $tests (printf "request.userInfo.username in %s" (toJson .)) }}{{ end -}}
{{- if ne (toString .allowExemptAnnotation) "false" -}}
  {{- $key := (include "genstamp.generated" . | fromJson).ExemptKey -}}
  {{- $annotated := printf `metadata.?annotations[?%q].orValue("").trim() != ""` $key -}}
  {{- $tests = append $tests (printf "object.%[1]s || oldObject != null && oldObject.%[1]s" $annotated) -}}
{{- end -}}
{{- join " || " $tests -}}
{{- end -}}

{{/* CEL that is true if a <plural>.<group> fits one of a list of globs. Takes (list expression globs). */}}
{{- define "genstamp.nameIn" -}}
{{- $names := list }}{{ $patterns := list -}}
{{- range last . -}}
  {{- if regexMatch `^[a-z0-9.-]+$` . }}{{ $names = append $names . -}}
  {{- else }}{{ $patterns = append $patterns (replace "." `\.` . | replace "*" ".*" | replace "?" ".") }}{{ end -}}
{{- end -}}
({{ first . }} in {{ toJson $names }}{{ with $patterns }} || {{ first $ }}.matches({{ join "|" . | printf "^(%s)$" | toJson }}){{ end }})
{{- end -}}

{{/* The failure policy of crds.genstamp.io. */}}
{{- define "genstamp.crdFailurePolicy" -}}
{{- .Values.crdWebhook.failurePolicy | default (ternary "Ignore" "Fail" (eq (include "genstamp.deniable" .) "false")) -}}
{{- end -}}
