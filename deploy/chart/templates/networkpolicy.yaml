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
  {{- $from := .Values.networkPolicy.from }}
  {{- $egress := .Values.networkPolicy.egress }}
  {{- if gt (int .Values.replicas) 1 }}
  {{- /* A replica that loses the database asks the others whether they still have it. */}}
  {{- $replicas := dict "podSelector" (dict "matchLabels" (include "headway.selector" . | fromYaml)) }}
  {{- $from = append $from $replicas }}
  {{- if $egress }}
  {{- $egress = append $egress (dict "to" (list $replicas)) }}
  {{- end }}
  {{- end }}
  {{- with $from }}
  ingress:
    - from: {{ toJson . }}
      ports: [{port: 3000, protocol: TCP}]
  {{- end }}
  {{- with $egress }}
  egress: {{ toJson . }}
  {{- end }}
{{- end }}
