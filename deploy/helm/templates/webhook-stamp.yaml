{{- if .Values.stampWebhook.enabled }}
{{- $stamp := .Values.config.stamp | default dict }}
{{- $redeployers := list }}
{{- range $stamp.redeployers }}{{ $redeployers = append $redeployers .user }}{{ end }}
{{- $generated := include "genstamp.generated" . | fromJson }}
{{- $dropsBump := printf "has(oldObject.%[1]s) && !has(object.%[1]s)" $generated.BumpField }}
{{- $redeploy := printf "metadata.?annotations[?%q]" $generated.RedeployKey }}
{{- $templateID := printf "?spec.?template.?metadata.?annotations[?%q]" $generated.IDKey }}
{{- $gainsTemplateID := printf "object.%[1]s.hasValue() && (oldObject == null || object.%[1]s != oldObject.%[1]s)" $templateID }}
{{- $keys := concat (list $generated.IDKey) $generated.RequestKeys ($stamp.requestAnnotations | default list) }}
{{- $dynamic := include "genstamp.dynamic" . }}
{{- $skipGroups := concat (.Values.stampWebhook.skipGroups | default list) (.Values.platformDefaults.skipGroups | default list) }}
{{- /* Every version is taken as it is sent, because a conversion can lose the generation bump. */}}
{{- $rules := list }}
{{- range .Values.stampWebhook.rules }}
{{- $rules = append $rules (merge (deepCopy .) (dict "apiVersions" (list "*") "operations" (list "CREATE" "UPDATE"))) }}
{{- end }}
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  {{- include "genstamp.webhookMetadata" (list . (dict "rules" $rules "skipGroups" $skipGroups)) | nindent 2 }}
webhooks:
  - name: stamp.genstamp.io
    {{- include "genstamp.webhookClient" (list . "/stamp") | nindent 4 }}
    failurePolicy: Ignore
    timeoutSeconds: {{ .Values.stampWebhook.timeoutSeconds }}
    # A later webhook may default away what looked like a change.
    reinvocationPolicy: IfNeeded
    {{- if not $dynamic }}
    rules: {{ toJson $rules }}
    {{- end }}
    {{- with .Values.stampWebhook.namespaceSelector }}
    namespaceSelector: {{ toJson . }}
    {{- else }}
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: {{ list "kube-system" "kube-node-lease" .Release.Namespace | uniq | toJson }}
    {{- end }}
    {{- with .Values.stampWebhook.objectSelector }}
    objectSelector: {{ toJson . }}
    {{- end }}
    # Under Ignore, an error in one of these skips the webhook without a word. Test each change.
    # The API server evaluates all of them, twice for a stamped write, so each starts with its cheapest test.
    matchConditions:
      - name: stamped-kind
        expression: >-
          {{- if not $dynamic }}
          !(request.resource.group in {{ toJson $generated.BuiltInGroups }}) &&
          {{- end }}
          (has(object.spec) || oldObject != null && has(oldObject.spec))
          {{- range .Values.stampWebhook.rules }}
          {{- if not (has "*" .apiGroups) }}
          || request.resource.group in {{ toJson .apiGroups }}{{ if not (has "*" .resources) }} && request.resource.resource in {{ toJson .resources }}{{ end }}
          {{- end }}
          {{- end }}
      {{- if not $dynamic }}
      - name: not-skipped-group
        expression: >-
          !{{ include "genstamp.groupIn" (list "request.resource.group" $skipGroups) }}
      {{- end }}
      - name: not-a-node
        expression: >-
          !(has(request.userInfo.groups) && "system:nodes" in request.userInfo.groups)
      - name: not-terminating
        expression: oldObject == null || !has(oldObject.metadata.deletionTimestamp)
      # An owned object is sent only for a redeploy, or when its owner copies an ID into its pod template.
      - name: not-owned
        expression: >-
          !has(object.metadata.ownerReferences) || !object.metadata.ownerReferences.exists(o, has(o.controller) && o.controller) ||
          {{ $gainsTemplateID }} ||
          oldObject != null && (object.{{ $redeploy }} != oldObject.{{ $redeploy }} || {{ $dropsBump }})
      # A request counts on any kind. A create or a change of spec counts only where a kind may be stamped.
      - name: may-need-a-patch
        expression: >-
          (oldObject == null ? object.metadata.?annotations[?{{ quote $generated.DeploymentIDKey }}].hasValue() :
          {{- with $redeployers }}
          request.userInfo.username in {{ toJson . }} ||
          {{- end }}
          object.metadata.?annotations != oldObject.metadata.?annotations &&
          {{ toJson $keys }}.exists(k, object.metadata.?annotations[?k] != oldObject.metadata.?annotations[?k]) ||
          {{ $dropsBump }}) ||
          ({{ include "genstamp.mayBeStamped" . }} || {{ $gainsTemplateID }}) && (oldObject == null ||
          (has(object.spec) || has(oldObject.spec) ? object.?spec != oldObject.?spec :
          [object, oldObject].exists(o, o.exists(k, !(k in ["metadata", "status", {{ quote $generated.BumpField }}]) && object[?k] != oldObject[?k]))))
{{- end }}
