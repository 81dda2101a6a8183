replicas: 1
uploads: 1Gi
