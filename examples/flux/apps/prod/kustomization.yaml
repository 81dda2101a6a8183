resources:
  - ../base
patches:
  - path: values.yaml
