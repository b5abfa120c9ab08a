- of: Kustomization AccessDenied
  message: |-
    can't access 'OCIRepository/flux-system/manifests', cross-namespace references have been blocked
  summary: [OCIRepository/flux-system/manifests, --no-cross-namespace-refs]
  remedy: ["targetNamespace: shop"]
- of: HelmRelease AccessDenied
  message: |-
    cross-namespace references are not allowed: cannot access OCIRepository flux-system/web
  summary: [helm-controller, OCIRepository flux-system/web]
- of: Kustomization AccessDenied
  message: |-
    can't access 'ExternalArtifact/web', ExternalArtifact feature gate is disabled
  cause: unknown
