- of: Kustomization ReconciliationFailed
  message: |-
    ScrapeConfig/shop/switches dry-run failed: no matches for kind "ScrapeConfig" in version "monitoring.coreos.com/v1alpha1"
  summary: [ScrapeConfig, monitoring.coreos.com/v1alpha1]
  remedy: [its own Kustomization, dependsOn]
  commands: [api-resources --api-group=monitoring.coreos.com]
- of: Kustomization ReconciliationFailed
  message: |-
    ClusterPolicy/limits dry-run failed, error: no matches for kind "ClusterPolicy" in version "kyverno.io/v1"
  neighbours:
    HelmRelease/kyverno/kyverno:
      metadata:
        { labels: { kustomize.toolkit.fluxcd.io/name: engines, kustomize.toolkit.fluxcd.io/namespace: flux-system } }
      status:
        { inventory: { entries: [{ id: _clusterpolicies.kyverno.io_apiextensions.k8s.io_CustomResourceDefinition }] } }
  summary: [ClusterPolicy]
  remedy: [HelmRelease kyverno/kyverno supplies the CRD, add Kustomization flux-system/engines]
- of: HelmRelease UpgradeFailed
  message: |-
    Helm upgrade failed: resource mapping not found for name: "web" namespace: "" from "": no matches for kind "PodSecurityPolicy" in version "policy/v1beta1"
    ensure CRDs are installed first
  title: [API version]
  remedy: [no CRD helps]
- of: Kustomization HealthCheckFailed
  message: |-
    health check failed after 30s: timeout waiting for: [Widget/shop/a status: 'Unknown': no matches for kind "Widget" in group "example.com"]
  cause: health-check-failed
