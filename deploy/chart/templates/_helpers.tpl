{{- define "headway.fullname" -}}
{{- (contains "headway" .Release.Name | ternary .Release.Name (printf "%s-headway" .Release.Name)) | trunc 50 | trimSuffix "-" -}}
{{- end }}

{{- define "headway.serviceAccount" -}}
{{- .Values.serviceAccount.name | default (include "headway.fullname" .) -}}
{{- end }}

{{- define "headway.selector" -}}
app.kubernetes.io/name: headway
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "headway.labels" -}}
{{ include "headway.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* Ends with the labels, so that a template can add its own. */}}
{{- define "headway.metadata" -}}
name: {{ include "headway.fullname" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "headway.labels" . | nindent 2 }}
{{- end }}

{{/* Not empty where Headway listens beyond the Pod's loopback. */}}
{{- define "headway.listens" -}}
{{- if or (ne .Values.auth.mode "none") .Values.auth.allowAnonymous }}true{{ end -}}
{{- end }}

{{/* Not empty where SQLite is kept on a claim. */}}
{{- define "headway.persists" -}}
{{- if and .Values.persistence.enabled (not .Values.database.existingSecret) }}true{{ end -}}
{{- end }}

{{- define "headway.hostname" -}}
{{- (urlParse .Values.publicUrl).hostname -}}
{{- end }}

{{/* A projected volume's source for a `ca` value. Takes (list ca path). */}}
{{- define "headway.caSource" -}}
{{- $ca := first . -}}
- {{ hasKey $ca "secretName" | ternary "secret" "configMap" }}:
    name: {{ $ca.secretName | default $ca.configMapName | quote }}
    items: [{key: {{ $ca.key | default "ca.crt" | quote }}, path: {{ last . }}}]
{{- end }}

{{/* The settings file. */}}
{{- define "headway.settings" -}}
{{- $v := .Values -}}
{{- $service := printf "%s.%s" (include "headway.fullname" .) .Release.Namespace -}}
{{- $own := dict "auth" $v.auth.mode "allow-anonymous" $v.auth.allowAnonymous "public-url" $v.publicUrl -}}
{{- $_ := set $own "read-only" (and $v.rbac.create (not $v.rbac.actions) (not $v.rbac.impersonate)) -}}
{{- $_ = set $own "impersonate" $v.rbac.impersonate -}}
{{- if $v.clusters.local.enabled }}{{ $_ = set $own "in-cluster-name" $v.clusters.local.name }}{{ end -}}
{{- if $v.clusters.local.ca }}{{ $_ = set $own "in-cluster-ca" "/etc/headway/local-ca.crt" }}{{ end -}}
{{- if $v.clusters.kubeconfig.secretName }}{{ $_ = set $own "kubeconfig" "/etc/headway/kubeconfig" }}{{ end -}}
{{- $remotes := list -}}
{{- range $i, $each := $v.clusters.remote -}}
  {{- $spec := printf "name=%s,server=%s,token-file=/etc/headway/remote-%d-token" .name .server $i -}}
  {{- if .ca }}{{ $spec = printf "%s,ca-file=/etc/headway/remote-%d-ca.crt" $spec $i }}{{ end -}}
  {{- if .tlsServerName }}{{ $spec = printf "%s,tls-server-name=%s" $spec .tlsServerName }}{{ end -}}
  {{- $remotes = append $remotes $spec -}}
{{- end -}}
{{- $_ = set $own "remote-cluster" $remotes -}}
{{- $_ = set $own "allowed-host" (list $service (printf "%s.svc" $service) (printf "%s.svc.cluster.local" $service)) -}}
{{- range $key, $value := $v.settings -}}
  {{- if kindIs "slice" (get $own $key) -}}
    {{- $value = concat (get $own $key) (kindIs "slice" $value | ternary $value (list $value)) -}}
  {{- end -}}
  {{- $_ = set $own $key $value -}}
{{- end -}}
{{- toYaml $own -}}
{{- end }}

{{/* Refuses values that would expose Headway without sign-in, or that cannot work. */}}
{{- define "headway.check" -}}
{{- $v := .Values -}}
{{- $routed := or $v.ingress.enabled $v.httpRoute.enabled -}}
{{- if and (or $routed $v.serviceMonitor.enabled (ne $v.service.type "ClusterIP")) (not (include "headway.listens" .)) -}}
  {{- fail "Nothing is exposed without sign-in: set auth.mode to proxy or oidc, or accept that with auth.allowAnonymous" -}}
{{- end -}}
{{- if and (or $routed (eq $v.auth.mode "oidc")) (not $v.publicUrl) -}}
  {{- fail "An Ingress, an HTTPRoute and auth.mode=oidc each need publicUrl" -}}
{{- end -}}
{{- if and $routed $v.networkPolicy.enabled (not $v.networkPolicy.from) -}}
  {{- fail "The NetworkPolicy admits nobody: name the gateway in networkPolicy.from, or set networkPolicy.enabled=false" -}}
{{- end -}}
{{- if and (eq $v.auth.mode "proxy") (not (or (get $v.settings "trusted-proxy") $v.existingSecret $v.extraEnv)) -}}
  {{- fail "auth.mode=proxy needs settings.trusted-proxy, or HEADWAY_PROXY_SECRET in existingSecret" -}}
{{- end -}}
{{- if and $v.serviceMonitor.enabled (ne $v.auth.mode "none") (not $v.existingSecret) -}}
  {{- fail "With sign-in on, the ServiceMonitor needs HEADWAY_METRICS_TOKEN in existingSecret" -}}
{{- end -}}
{{- if and (gt (int $v.replicas) 1) (not $v.database.existingSecret) -}}
  {{- fail "More than one replica needs PostgreSQL: set database.existingSecret" -}}
{{- end -}}
{{- if and $v.rbac.impersonate (eq $v.auth.mode "none") -}}
  {{- fail "rbac.impersonate needs a signed-in user: set auth.mode" -}}
{{- end -}}
{{- end }}
