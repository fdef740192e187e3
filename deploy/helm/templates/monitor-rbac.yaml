{{- if .Values.monitor.enabled }}
{{- $name := include "genstamp.monitorName" . }}
{{- $metadata := include "genstamp.monitorMetadata" . | fromYaml }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- toYaml $metadata | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- omit $metadata "namespace" | toYaml | nindent 2 }}
rules:
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [list, watch]
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create]
  {{- range uniq .Values.monitor.apiGroups }}
  - apiGroups: [{{ quote . }}]
    resources: {{ ternary (include "genstamp.generated" $ | fromJson).Workloads (list "*") (eq . "apps") | toJson }}
    verbs: [list, watch]
  {{- end }}
  {{- range .Values.config.wake }}
  {{- $parts := splitList "." (toString .redeploy) }}
  - apiGroups: [{{ rest $parts | join "." | quote }}]
    resources: [{{ first $parts | quote }}]
    verbs: [get, patch]
  {{- end }}
---
# Leader election, which reports each new leader in an Event.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- toYaml $metadata | nindent 2 }}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  # The service account owns the Lease, so that an uninstall removes it. On some clusters that takes delete.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [{{ $name }}]
    verbs: [get, update, patch, delete]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
{{- range $kind, $own := dict "ClusterRole" (omit $metadata "namespace") "Role" $metadata }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  {{- toYaml $own | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ $.Release.Namespace | quote }}}
{{- end }}
{{- end }}
