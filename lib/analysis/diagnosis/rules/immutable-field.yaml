- of: Kustomization ReconciliationFailed
  message: |-
    Deployment/shop/web dry-run failed (Invalid): Deployment.apps "web" is invalid: spec.selector: Invalid value: v1.LabelSelector{MatchLabels:map[string]string{"app":"web"}, MatchExpressions:[]v1.LabelSelectorRequirement(nil)}: field is immutable
  summary: [spec.selector of Deployment shop/web]
  remedy: ["force: enabled"]
- of: Kustomization ReconciliationFailed
  message: |-
    PersistentVolumeClaim/shop/data dry-run failed (Invalid): PersistentVolumeClaim "data" is invalid: spec.resources.requests.storage: Forbidden: field can not be less than previous value
  summary: [PersistentVolumeClaim shop/data]
  never: [force, delete]
- of: HelmRelease UpgradeFailed
  message: |-
    Helm upgrade failed: cannot patch "db" with kind StatefulSet: StatefulSet.apps "db" is invalid: spec: Forbidden: updates to statefulset spec for fields other than 'replicas' and 'template' are forbidden && cannot patch "web" with kind Deployment: conflict
  remedy: [--cascade=orphan]
  never: [force]
