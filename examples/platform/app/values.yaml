intervalSeconds: 30
