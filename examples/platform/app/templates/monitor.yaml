apiVersion: monitoring.example.com/v1
kind: Monitor
metadata:
  name: {{ .Release.Name }}
spec:
  intervalSeconds: {{ .Values.intervalSeconds }}
