{{- if (.Values.pipelineRole | default dict).create }}
# Bound to nobody. With it, a pipeline's genstamp judges by the installed configuration.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "genstamp.fullname" . }}-pipeline
  labels:
    {{- include "genstamp.labels" (list . "pipeline") | nindent 4 }}
rules:
  # The webhooks' Service has the name and the namespace of the ConfigMap.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations, mutatingwebhookconfigurations]
    verbs: [list]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [{{ include "genstamp.fullname" . }}]
    verbs: [get]
  # A CRD says where its objects report their generation.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get, list]
  # A class says whether a claim that nothing uses is meant to be unbound.
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses]
    verbs: [get, list]
{{- end }}
