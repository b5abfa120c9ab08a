- of: Kustomization DependencyNotReady
  message: |-
    dependency 'shop/db' is not ready
  obstacles: [{ type: failed, via: dependsOn, ref: Kustomization/flux-system/storage }]
  summary: [Kustomization flux-system/storage]
- of: Kustomization DependencyNotReady
  message: |-
    dependency 'shop/db' is not ready according to readyExpr eval
  summary: [readyExpr, shop/db]
