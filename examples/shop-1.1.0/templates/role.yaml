apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ .Release.Name }}
  {{- include "shop.labels" . | nindent 2 }}
rules:
  - apiGroups: [""]
    resources: [configmaps, secrets]
    verbs: [get]
