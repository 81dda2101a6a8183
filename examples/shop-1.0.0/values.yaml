replicas: 2
currency: EUR
password: first-example
