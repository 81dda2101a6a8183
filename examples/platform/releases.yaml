releases:
  - name: operator
    namespace: monitoring
    chart: ./operator
  - name: app
    namespace: shop
    chart: ./app
    needs: [operator]
