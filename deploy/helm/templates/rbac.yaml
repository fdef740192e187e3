{{- $name := include "genstamp.fullname" . }}
{{- $secret := include "genstamp.certSecret" . }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "genstamp.metadata" . | nindent 2 }}
{{- if include "genstamp.keepsCABundle" . }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  labels:
    {{- include "genstamp.labels" (list . "webhook") | nindent 4 }}
rules:
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations, mutatingwebhookconfigurations]
    resourceNames: [{{ $name }}]
    verbs: [patch, delete]
  # The namespace owns those two, so that they go with it. Some clusters let only those who may delete an object give it an owner.
  - apiGroups: [""]
    resources: [namespaces]
    resourceNames: [{{ quote .Release.Namespace }}]
    verbs: [get]
  # To withhold a generation bump that another webhook might deny.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations, mutatingwebhookconfigurations]
    verbs: [list, watch]
  # To answer a second create of a CRD as the API server would. It asks for their metadata only.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [list, watch]
---
{{ include "genstamp.binding" (list . "ClusterRole") }}
{{- end }}
{{- if ne .Values.certs.mode "files" }}
---
# The webhook creates by server-side apply, so even create is limited to these names.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "genstamp.metadata" . | nindent 2 }}
rules:
  # The Service owns what the webhook creates, so that an uninstall removes it.
  - apiGroups: [""]
    resources: [services]
    resourceNames: [{{ $name }}]
    verbs: [get]
  {{- if eq .Values.certs.mode "self-managed" }}
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [{{ $secret }}]
    verbs: [list, watch, create, patch, update]
  {{- else }}
  # Some clusters let only those who may delete an object give it an owner.
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [{{ $secret }}, {{ $secret }}-ca]
    verbs: [list, watch, patch, delete]
  - apiGroups: [cert-manager.io]
    resources: [certificates, issuers]
    resourceNames: [{{ $secret }}, {{ $secret }}-ca, {{ $secret }}-root]
    verbs: [get, create, patch]
  {{- end }}
---
{{ include "genstamp.binding" (list . "Role") }}
{{- end }}

{{- /* Binds the webhook's role of a kind to its service account. Takes (list $ kind). */}}
{{- define "genstamp.binding" -}}
{{- $ := first . }}{{ $kind := last . }}{{ $name := include "genstamp.fullname" $ -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  name: {{ $name }}
  {{- if eq $kind "Role" }}
  namespace: {{ $.Release.Namespace | quote }}
  {{- end }}
  labels:
    {{- include "genstamp.labels" (list $ "webhook") | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ $.Release.Namespace | quote }}}
{{- end }}
