apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: platform
  namespace: argocd
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
spec:
  project: default
  source:
    repoURL: https://git.example.com/fleet
    path: platform
    kustomize:
      commonAnnotations:
        example.com/owner: platform
  destination:
    name: in-cluster
    namespace: default
