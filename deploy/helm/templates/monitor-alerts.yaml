{{- if and .Values.monitor.enabled .Values.alerts.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- merge (include "genstamp.monitorMetadata" . | fromYaml) (pick .Values.alerts "labels") | toYaml | nindent 2 }}
spec:
  groups:
    - name: genstamp-monitor
      # Each expression drops the pod's labels, so that a new leader continues an alert.
      rules:
        - alert: GenstampStaleStatus
          expr: max by (group, kind, namespace) (genstamp_monitor_namespace_faults) > 0
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: {{ `The status of {{ $value }} {{ $labels.kind }}.{{ $labels.group }} objects{{ with $labels.namespace }} in {{ . }}{{ end }} does not describe their spec.` | quote }}
            description: Run genstamp audit -A to list them, then check their controller.
        - alert: GenstampNotReady
          expr: max by (group, kind, namespace) (genstamp_monitor_namespace_unready) > 0
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: {{ `{{ $value }} {{ $labels.kind }}.{{ $labels.group }} objects{{ with $labels.namespace }} in {{ . }}{{ end }} are not ready, though their controller has seen their spec.` | quote }}
            description: Run genstamp audit -A to list them, with what their controller says.
        - alert: GenstampKindUnreadable
          expr: max by (group, kind) (genstamp_monitor_kind_up) == 0
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: {{ `The monitor cannot read {{ $labels.kind }}.{{ $labels.group }}, so stale status there goes unseen.` | quote }}
            description: Its log has the cause, such as a conversion webhook that is down.
        - alert: GenstampGroupEmpty
          expr: max by (group) (genstamp_monitor_group_kinds) == 0
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: {{ `No CRD is in the API group {{ $labels.group }}, so the monitor watches nothing there.` | quote }}
            description: Check its spelling in monitor.apiGroups.
        - alert: GenstampMonitorAbsent
          expr: absent(genstamp_monitor_kind_up)
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: No monitor is leading, or its metrics are not scraped.
            description: Check the monitor's pods. Wake rules do not run without a leader.
        {{- if .Values.config.wake }}
        - alert: GenstampWakeRuleFailing
          expr: >-
            max by (redeploy) (genstamp_monitor_wake_rule_ready == 0)
            or sum by (redeploy) (increase(genstamp_monitor_wakes_total{result!="redeployed"}[30m])) > 0
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: {{ `A wake rule is not reaching {{ $labels.redeploy }}, or is part of a loop.` | quote }}
            description: Check that both of its kinds exist, and read the monitor's log.
        {{- end }}
{{- end }}
