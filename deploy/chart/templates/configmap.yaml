apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "headway.metadata" . | nindent 2 }}
data:
  headway.yaml: |
    {{- include "headway.settings" . | nindent 4 }}
