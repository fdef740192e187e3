apiVersion: v2
name: genstamp
description: Rejects CRDs that lack status.observedGeneration, and stamps a correlation ID on every deploy
type: application
version: 0.4.0
appVersion: 0.4.0
# matchConditions, which keep most writes away from the webhooks, are stable from 1.30.
kubeVersion: ">=1.30.0-0"
