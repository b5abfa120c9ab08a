- of: Kustomization DependencyNotReady
  message: |-
    dependency 'shop/db' is not ready
  obstacles:
    [
      {
        type: cycle,
        via: dependsOn,
        ref: Kustomization/shop/db,
        cycle: [Kustomization/shop/db, Kustomization/shop/web],
      },
    ]
  summary: ["shop/db, shop/web wait for each other"]
- of: HelmRelease DependencyNotReady
  message: |-
    dependency 'shop/web' is not ready
  obstacles: [{ type: cycle, via: dependsOn, ref: HelmRelease/shop/web, cycle: [HelmRelease/shop/web] }]
  summary: [depends on itself]
