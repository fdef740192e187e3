{{- define "genstamp.monitorName" -}}
{{ include "genstamp.fullname" . }}-monitor
{{- end -}}

{{/* The name, namespace and labels of one of the monitor's resources. */}}
{{- define "genstamp.monitorMetadata" -}}
name: {{ include "genstamp.monitorName" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "genstamp.labels" (list . "monitor") | nindent 2 }}
{{- end -}}

{{/* The variables that monitor.traces stands for, as a YAML list. */}}
{{- define "genstamp.tracesEnv" -}}
{{- $traces := .Values.monitor.traces | default dict -}}
{{- $secret := $traces.headersSecret | default dict -}}
{{- with $traces.endpoint }}
- {name: OTEL_EXPORTER_OTLP_ENDPOINT, value: {{ toJson . }}}
{{- end }}
{{- with $traces.protocol }}
- {name: OTEL_EXPORTER_OTLP_PROTOCOL, value: {{ toJson . }}}
{{- end }}
{{- with $secret.name }}
- name: OTEL_EXPORTER_OTLP_HEADERS
  valueFrom:
    secretKeyRef: {name: {{ toJson . }}, key: {{ $secret.key | default "headers" | toJson }}}
{{- end }}
{{- end -}}

{{/* Fails on values that would let the monitor read too much, or leave a wake rule idle. */}}
{{- define "genstamp.checkMonitor" -}}
{{- $monitor := .Values.monitor -}}
{{- if not $monitor.enabled -}}
  {{- if .Values.config.wake }}{{ fail "config.wake needs monitor.enabled, as the monitor runs the wake rules" }}{{ end -}}
{{- else -}}
  {{- if not $monitor.apiGroups }}{{ fail "monitor.enabled needs monitor.apiGroups: the API groups to watch" }}{{ end -}}
  {{- $generated := include "genstamp.generated" . | fromJson -}}
  {{- range $monitor.apiGroups -}}
    {{- if and (ne . "apps") (or (has . $generated.BuiltInGroups) (not (regexMatch `^[a-z0-9-]+(\.[a-z0-9-]+)+$` .))) -}}
      {{- fail (printf "monitor.apiGroups: expected apps or the exact group of a CRD, found %q" .) -}}
    {{- end -}}
  {{- end -}}
  {{- range $i, $rule := .Values.config.wake -}}
    {{- range list $rule.when $rule.redeploy | toStrings -}}
      {{- $group := splitList "." . | rest | join "." -}}
      {{- if not (has $group $monitor.apiGroups) -}}
        {{- fail (printf "config.wake[%d]: the group of %s is not in monitor.apiGroups" $i .) -}}
      {{- else if and (eq $group "apps") (not (has (trimSuffix ".apps" .) $generated.Workloads)) -}}
        {{- fail (printf "config.wake[%d]: %s is not a Deployment, StatefulSet or DaemonSet" $i .) -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
  {{- if eq (int $monitor.healthPort) (int $monitor.metricsPort) }}{{ fail "monitor.healthPort and monitor.metricsPort must differ" }}{{ end -}}
{{- end -}}
{{- end -}}
