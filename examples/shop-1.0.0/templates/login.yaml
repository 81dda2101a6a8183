apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}-login
stringData:
  user: shop
  password: {{ .Values.password | quote }}
