- of: Kustomization DependencyNotReady
  message: |-
    dependency 'shop/db' is not ready
  obstacles:
    - { type: failed, via: dependsOn, ref: Kustomization/shop/db }
    - { type: missing, via: dependsOn, ref: Kustomization/shop/secrets }
  summary: [Kustomization shop/secrets does not exist]
  reconcileHelps: false
- of: HelmRelease DependencyNotReady
  message: |-
    unable to get 'shop/cert-manager' dependency: helmreleases.helm.toolkit.fluxcd.io "cert-manager" not found
  neighbours: { HelmRelease/security/cert-manager: {} }
  summary: [HelmRelease shop/cert-manager]
  remedy: ["namespace: security"]
