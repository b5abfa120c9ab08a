- of: Kustomization BuildFailed
  message: |-
    post build failed for 'ConfigMap.v1/dashboards': envsubst error: variable substitution failed: bad substitution
  summary: [in dashboards, bad substitution, nothing in this Kustomization was applied]
  remedy: ["$${…}", "kustomize.toolkit.fluxcd.io/substitute: disabled"]
- of: Kustomization BuildFailed
  message: |-
    var substitution failed for 'scripts': variable substitution failed: unable to parse variable name
  summary: [in scripts]
- of: Kustomization BuildFailed
  message: |-
    post build failed for 'Ingress.v1.networking.k8s.io/web': envsubst error: variable substitution failed: variable not set (strict mode): "DOMAIN"
  summary: [variable DOMAIN is not set]
