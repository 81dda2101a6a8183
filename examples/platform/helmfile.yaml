environments: {default: {}, staging: {}, prod: {}}
---
releases:
  - name: operator
    namespace: monitoring
    chart: ./operator        # brings the CRD of Monitor
  - name: app
    namespace: shop
    chart: ./app             # has a Monitor
    needs: [monitoring/operator]
