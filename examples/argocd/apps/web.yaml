# One Application for each folder of environments/.
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: web
  namespace: argocd
spec:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators:
    - git:
        repoURL: https://git.example.com/fleet
        revision: HEAD
        directories:
          - path: environments/*
  template:
    metadata:
      name: web-{{.path.basename}}
    spec:
      project: default
      source:
        repoURL: https://git.example.com/fleet
        path: charts/web
        helm:
          releaseName: web
          valueFiles:
            - /{{.path.path}}/values.yaml
      destination:
        name: in-cluster
        namespace: "{{.path.basename}}"
      syncPolicy:
        automated: {prune: true}
        syncOptions: [CreateNamespace=true]
