{{- if .Values.httpRoute.enabled }}
{{- $route := .Values.httpRoute }}
{{- $direct := list (dict "name" (include "headway.fullname" .) "port" .Values.service.port) }}
{{- if not $route.parentRefs }}{{ fail "httpRoute.parentRefs must name a Gateway" }}{{ end }}
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  {{- include "headway.metadata" . | nindent 2 }}
  annotations: {{ toJson $route.annotations }}
spec:
  parentRefs: {{ toJson $route.parentRefs }}
  hostnames: [{{ include "headway.hostname" . | quote }}]
  rules:
    {{- if $route.sharedLinks.enabled }}
    # Headway believes no identity header on these paths.
    - name: shared-links
      matches:
        - path: {type: PathPrefix, value: /s/}
        - path: {type: PathPrefix, value: /_next/static/}
      backendRefs: {{ toJson $direct }}
    {{- end }}
    - name: app
      matches:
        - path: {type: PathPrefix, value: /}
      filters: {{ toJson $route.filters }}
      backendRefs: {{ $route.backendRefs | default $direct | toJson }}
      # The event stream has no end.
      timeouts: {request: 0s}
{{- end }}
