apiVersion: example.com/v1
kind: Database
metadata:
  name: cache
spec: {size: 1}
