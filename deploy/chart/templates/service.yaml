{{- if include "headway.listens" . }}
apiVersion: v1
kind: Service
metadata:
  {{- include "headway.metadata" . | nindent 2 }}
spec:
  type: {{ .Values.service.type }}
  selector:
    {{- include "headway.selector" . | nindent 4 }}
  ports:
    - {name: http, port: {{ .Values.service.port }}, targetPort: http}
{{- end }}
