replicas: 2
uploads: 10Gi
