---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: mutate-databases
webhooks:
  - name: mutate.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    clientConfig:
      service: {name: webhook-service, namespace: system, path: /mutate}
    rules:
      - {apiGroups: [example.com], apiVersions: [v1], resources: [databases], operations: [CREATE, UPDATE]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: validate-databases
webhooks:
  - name: validate.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    clientConfig:
      service: {name: webhook-service, namespace: system, path: /validate}
    rules:
      - {apiGroups: [example.com], apiVersions: [v1], resources: [databases], operations: [CREATE, UPDATE]}
