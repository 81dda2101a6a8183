replicas: 1
currency: USD
