{{- if .Values.alerts.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- merge (include "genstamp.metadata" . | fromYaml) (pick .Values.alerts "labels") | toYaml | nindent 2 }}
spec:
  groups:
    - name: genstamp
      rules:
        # Only the API server knows of calls that never arrived. Its series appear with the first
        # failure, which increase() does not see, hence the second half of these two expressions.
        {{- $failedOpen := `apiserver_admission_webhook_fail_open_count{name=~"(stamp|crds|warn.crds).genstamp.io"}` }}
        - alert: GenstampFailingOpen
          expr: sum by (name) (increase({{ $failedOpen }}[10m]) > 0 or {{ $failedOpen }} unless {{ $failedOpen }} offset 10m)
          labels: {severity: warning}
          annotations:
            summary: Writes are passing without an answer from genstamp.
            description: Check the pods and their certificate. Use genstamp redeploy on deploys that went unstamped.
        {{- $failedClosed := `apiserver_admission_webhook_rejection_count{name="crds.genstamp.io",error_type="calling_webhook_error"}` }}
        - alert: GenstampBlockingCRDs
          expr: sum by (name) (increase({{ $failedClosed }}[10m]) > 0 or {{ $failedClosed }} unless {{ $failedClosed }} offset 10m)
          labels: {severity: warning}
          annotations:
            summary: CRD writes are failing because genstamp does not answer.
            description: Check the pods and their certificate.
        {{- if and (include "genstamp.dynamic" .) (or .Values.crdWebhook.enabled .Values.stampWebhook.enabled) }}
        - alert: GenstampNotRegistered
          expr: min(genstamp_webhook_registered) == 0 or absent(genstamp_webhook_registered)
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: genstamp's webhooks have no rules, or no pod is keeping them, so writes may pass unchecked and unstamped.
            description: The pods write the rules once they are ready. Check that they are, and read their logs.
        {{- end }}
        {{- $copied := `genstamp_copied_ids_total` }}
        - alert: GenstampIDCopiedIntoPods
          expr: sum by (owner_group, owner_kind) (increase({{ $copied }}[1h]) > 0 or {{ $copied }} > 0 unless {{ $copied }} offset 1h)
          labels: {severity: warning}
          annotations:
            summary: {{ `The operator of {{ $labels.owner_kind }}.{{ $labels.owner_group }} copies the correlation ID into pod templates, so each new ID restarts pods.` | quote }}
            description: Set enabled to false for that kind in config.stamp.overrides. genstamp doctor -o values writes the entry.
        - alert: GenstampYielding
          expr: sum by (fight) (increase(genstamp_yields_total[1h])) > 0
          labels: {severity: info}
          annotations:
            summary: A client keeps undoing the stamp, so genstamp has left some objects unstamped.
            description: The log lines named yielded give the user. Add it to config.stamp.skipUsers. A client whose create keeps getting 409 looks the same, and needs nothing.
        - alert: GenstampCertificateExpiring
          expr: min(genstamp_certificate_expiry_timestamp_seconds) - time() < {{ .Values.alerts.certificateExpiryDays }} * 86400
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: genstamp's serving certificate is near its expiry and has not been renewed.
            description: The pods' logs say what is holding the renewal up.
        - alert: GenstampExemptionExpiring
          expr: min by (override, match) (genstamp_exemption_remaining_seconds) > 0 < {{ .Values.alerts.exemptionExpiryDays }} * 86400
          labels: {severity: info}
          annotations:
            summary: {{ `The override for {{ $labels.match }} expires in {{ $value | humanizeDuration }}.` | quote }}
            description: Fix the CRDs that it matches, or move its expires day.
{{- end }}
