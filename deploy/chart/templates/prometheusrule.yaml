{{- if .Values.prometheusRule.enabled }}
{{- $minutes := int .Values.prometheusRule.notReadyMinutes }}
{{- $rules := .Files.Get "files/alerts.yaml" }}
{{- $rules = $rules | replace "15 * 60" (printf "%d * 60" $minutes) | replace " 15m" (printf " %dm" $minutes) }}
{{- $rules = $rules | replace "24 * 3600" (printf "%d * 3600" (int .Values.prometheusRule.suspendedHours)) }}
{{- $rules = $rules | replace " 24h" (printf " %dh" (int .Values.prometheusRule.suspendedHours)) }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "headway.metadata" . | nindent 2 }}
    {{- with .Values.prometheusRule.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  {{- $rules | fromYaml | toYaml | nindent 2 }}
{{- end }}
