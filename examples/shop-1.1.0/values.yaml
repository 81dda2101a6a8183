replicas: 2
currency: EUR
password: second-example
