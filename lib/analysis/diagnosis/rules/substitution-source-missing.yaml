- of: Kustomization BuildFailed
  message: |-
    post build failed for 'Namespace.v1/shop': substitute from 'ConfigMap/settings' error: configmaps "settings" not found
  summary: [ConfigMap shop/settings]
  remedy: ["optional: true"]
- of: Kustomization BuildFailed
  message: |-
    var substitution failed for 'web': substitute from 'Secret/tokens' error: Secret "tokens" not found
  summary: [Secret shop/tokens]
