{{- if .Values.ingress.enabled }}
{{- $ingress := .Values.ingress }}
{{- $parts := list (dict "suffix" "" "annotations" $ingress.annotations "paths" (list "/")) }}
{{- if $ingress.sharedLinks.enabled }}
{{- $parts = append $parts (dict "suffix" "-shared-links" "annotations" $ingress.sharedLinks.annotations "paths" (list "/s/" "/_next/static/")) }}
{{- end }}
{{- range $parts }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ include "headway.fullname" $ }}{{ .suffix }}
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- include "headway.labels" $ | nindent 4 }}
  annotations: {{ toJson .annotations }}
spec:
  {{- with $ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with $ingress.tlsSecretName }}
  tls:
    - {hosts: [{{ include "headway.hostname" $ | quote }}], secretName: {{ quote . }}}
  {{- end }}
  rules:
    - host: {{ include "headway.hostname" $ | quote }}
      http:
        paths:
          {{- range .paths }}
          - path: {{ . }}
            pathType: Prefix
            backend:
              service: {name: {{ include "headway.fullname" $ }}, port: {name: http}}
          {{- end }}
{{- end }}
{{- end }}
