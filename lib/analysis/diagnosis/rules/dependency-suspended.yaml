- of: Kustomization DependencyNotReady
  message: |-
    dependency 'shop/db' revision is not up to date
  obstacles: [{ type: suspended, via: dependsOn, ref: Kustomization/shop/db }]
  neighbours:
    Kustomization/shop/db:
      { metadata: { annotations: { headway/suspended-by: oncall@example.com } }, spec: { suspend: true } }
  summary: [shop/db is suspended (by oncall@example.com)]
  commands: [resume kustomization db -n shop]
- of: ResourceSet DependencyNotReady
  message: |-
    dependency ResourceSet/shop/base not ready
  obstacles: [{ type: suspended, via: dependsOn, ref: ResourceSet/shop/base }]
  summary: [ResourceSet shop/base]
  commands: [fluxcd.controlplane.io/reconcile=enabled]
