namespace: shop
resources:
  - release.yaml
