apiVersion: example.com/v1
kind: Tenant
metadata:
  name: shop
spec:
  version: "16"
  secretName: password
  region: north # The schema has no such field.
