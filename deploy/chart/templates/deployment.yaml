{{- include "headway.check" . }}
{{- $listens := include "headway.listens" . }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "headway.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    # SQLite has one writer.
    type: {{ empty .Values.database.existingSecret | ternary "Recreate" "RollingUpdate" }}
  selector:
    matchLabels:
      {{- include "headway.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "headway.labels" . | nindent 8 }}
        {{- with .Values.podLabels }}{{ toYaml . | nindent 8 }}{{ end }}
      annotations:
        checksum/settings: {{ include "headway.settings" . | sha256sum | quote }}
        {{- with .Values.podAnnotations }}{{ toYaml . | nindent 8 }}{{ end }}
    spec:
      serviceAccountName: {{ include "headway.serviceAccount" . }}
      automountServiceAccountToken: {{ .Values.clusters.local.enabled }}
      enableServiceLinks: false
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      securityContext: {{ toJson .Values.podSecurityContext }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      affinity: {{ toJson .Values.affinity }}
      containers:
        - name: headway
          image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - --config=/etc/headway/headway.yaml
            - --host={{ empty $listens | ternary "127.0.0.1" "0.0.0.0" }}
            - --port=3000
            - --data-dir=/data
          {{- with .Values.existingSecret }}
          envFrom:
            - secretRef: {name: {{ quote . }}}
          {{- end }}
          {{- if or .Values.database.existingSecret .Values.extraEnv }}
          env:
            {{- with .Values.database.existingSecret }}
            - name: DATABASE_URL
              valueFrom:
                secretKeyRef: {name: {{ quote . }}, key: {{ quote $.Values.database.key }}}
            {{- end }}
            {{- with .Values.extraEnv }}{{ toYaml . | nindent 12 }}{{ end }}
          {{- end }}
          ports:
            - {name: http, containerPort: 3000}
          {{- range $probe, $each := dict "startupProbe" (list "/readyz" 3 100) "readinessProbe" (list "/readyz" 10 3) "livenessProbe" (list "/healthz" 30 4) }}
          {{ $probe }}:
            {{- if $listens }}
            httpGet: {path: {{ first $each }}, port: http}
            {{- else }}
            # The kubelet cannot reach the Pod's loopback.
            exec:
              command: [node, -e, "http.get('http://127.0.0.1:3000{{ first $each }}', (r) => process.exit(r.statusCode === 200 ? 0 : 1))"]
            {{- end }}
            periodSeconds: {{ index $each 1 }}
            failureThreshold: {{ index $each 2 }}
            timeoutSeconds: 5
          {{- end }}
          resources: {{ toJson .Values.resources }}
          securityContext: {{ toJson .Values.securityContext }}
          volumeMounts:
            - {name: config, mountPath: /etc/headway, readOnly: true}
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
            {{- with .Values.extraVolumeMounts }}{{ toYaml . | nindent 12 }}{{ end }}
      volumes:
        # Mounted whole, so that the kubelet brings in a rotated token, kubeconfig or CA.
        - name: config
          projected:
            sources:
              - configMap: {name: {{ include "headway.fullname" . }}}
              {{- with .Values.clusters.local.ca }}
              {{- include "headway.caSource" (list . "local-ca.crt") | nindent 14 }}
              {{- end }}
              {{- with .Values.clusters.kubeconfig.secretName }}
              - secret:
                  name: {{ quote . }}
                  items: [{key: {{ quote $.Values.clusters.kubeconfig.key }}, path: kubeconfig}]
              {{- end }}
              {{- range $i, $each := .Values.clusters.remote }}
              {{- if .token.audience }}
              - serviceAccountToken: {audience: {{ quote .token.audience }}, expirationSeconds: 3600, path: remote-{{ $i }}-token}
              {{- else }}
              - secret:
                  name: {{ quote .token.secretName }}
                  items: [{key: {{ .token.key | default "token" | quote }}, path: remote-{{ $i }}-token}]
              {{- end }}
              {{- with .ca }}
              {{- include "headway.caSource" (list . (printf "remote-%d-ca.crt" $i)) | nindent 14 }}
              {{- end }}
              {{- end }}
        - name: data
          {{- if include "headway.persists" . }}
          persistentVolumeClaim:
            claimName: {{ .Values.persistence.existingClaim | default (include "headway.fullname" .) | quote }}
          {{- else }}
          emptyDir: {}
          {{- end }}
        - {name: tmp, emptyDir: {}}
        {{- with .Values.extraVolumes }}{{ toYaml . | nindent 8 }}{{ end }}
