resources:
  - bases/example.com_databases.yaml
  - bases/example.com_tenants.yaml
configurations:
  - kustomizeconfig.yaml
