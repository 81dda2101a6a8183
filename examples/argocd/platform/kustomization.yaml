resources:
  - priority.yaml
