apiVersion: example.com/v1
kind: Tenant
metadata:
  name: shop
spec:
  version: "16"
  secretName: password
