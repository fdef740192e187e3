{{/*
CEL that is true of a request in a group that may have a stamped kind: an own group, one with a kind that is known to
be safe, or one that an override turns on. The API server limits an expression's size; past that, all groups count.
*/}}
{{- define "genstamp.mayBeStamped" -}}
{{- $config := include "genstamp.config" . | fromJson -}}
{{- /* The core group is sent only if a rule names it, and its kinds are matched by their plural alone. */ -}}
{{- $groups := append (include "genstamp.generated" . | fromJson).SafeGroups "" -}}
{{- range $config.ownGroups }}{{ $groups = concat $groups (list . (printf "*.%s" .)) }}{{ end -}}
{{- $test := include "genstamp.groupIn" (list "request.resource.group" $groups) -}}
{{- $globs := list -}}
{{- range $config.stamp.overrides }}{{ if or .enabled .copyTo }}{{ $globs = concat $globs .match }}{{ end }}{{ end -}}
{{- with $globs -}}
  {{- $resource := `(request.resource.resource + "." + request.resource.group)` -}}
  {{- $test = printf "%s || %s" $test (include "genstamp.nameIn" (list $resource .)) -}}
{{- end -}}
{{- if or (has "*" $config.ownGroups) (gt (len $test) 50000) }}true{{ else }}{{ $test }}{{ end -}}
{{- end -}}
