apiVersion: v1
kind: Secret
metadata:
  name: password
stringData: {password: not-a-secret}
