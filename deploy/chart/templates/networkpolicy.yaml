{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "headway.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "headway.selector" . | nindent 6 }}
  policyTypes: [Ingress{{ if .Values.networkPolicy.egress }}, Egress{{ end }}]
  {{- with .Values.networkPolicy.from }}
  ingress:
    - from: {{ toJson . }}
      ports: [{port: 3000, protocol: TCP}]
  {{- end }}
  {{- with .Values.networkPolicy.egress }}
  egress: {{ toJson . }}
  {{- end }}
{{- end }}
