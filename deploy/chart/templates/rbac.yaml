{{- if and .Values.rbac.create .Values.clusters.local.enabled }}
{{- $rbac := .Values.rbac }}
{{- $rules := .Files.Get "files/rules.yaml" | fromYaml }}
{{- $_ := set $rules "extra" $rbac.extraRules }}
{{- $signsIn := ne .Values.auth.mode "none" }}
{{- $roles := dict "read" true "workloads" $rbac.workloads "inventory" $rbac.inventory "extra" (not (empty $rbac.extraRules)) "access-reviews" $signsIn "actions" $rbac.actions "impersonate" $rbac.impersonate "every-kind" $rbac.readEveryKind "logs" $rbac.logs "helm-values" (not (empty $rbac.helmValuesNamespaces)) }}
{{- range $role, $wanted := $roles }}
{{- if $wanted }}
{{- /* The namespace keeps two releases of one name apart. */}}
{{- $name := printf "%s:%s:%s" $.Release.Namespace (include "headway.fullname" $) $role }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ quote $name }}
  labels:
    {{- include "headway.labels" $ | nindent 4 }}
rules:
  {{- get $rules $role | toYaml | nindent 2 }}
{{- range eq $role "helm-values" | ternary $rbac.helmValuesNamespaces (list "") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ empty . | ternary "ClusterRoleBinding" "RoleBinding" }}
metadata:
  name: {{ quote $name }}
  {{- with . }}
  namespace: {{ quote . }}
  {{- end }}
  labels:
    {{- include "headway.labels" $ | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ quote $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ include "headway.serviceAccount" $ }}, namespace: {{ quote $.Release.Namespace }}}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
