spec:
  version: "17"
