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
- of: Kustomization ReconciliationFailed
  message: |-
    Database/shop/app dry-run failed (Invalid): Database.postgresql.cnpg.io "app" is invalid: spec.encoding: Invalid value: "string": encoding is immutable
  remedy: [Do not replace, deletes the database]
  never: [force, new name]
- of: Kustomization ReconciliationFailed
  message: |-
    Volume/longhorn-system/v dry-run failed (Invalid): Volume.longhorn.io "v" is invalid: spec.dataEngine: Invalid value: "string": field is immutable
  remedy: [may delete the storage]
  never: [force, new name]
- of: HelmRelease UpgradeFailed
  message: |-
    Helm upgrade failed for release shop/web with chart web@1.0.0: cannot patch "pg" with kind Cluster: Cluster.postgresql.cnpg.io "pg" is invalid: spec.imageCatalogRef: Invalid value: "object": field is immutable
  remedy: [deletes the database]
  never: [delete the object, new name]
- of: Kustomization ReconciliationFailed
  message: |-
    Deployment/search dry-run failed (Invalid): Deployment.cloud.example.com "search" is invalid: spec.region: Invalid value: "string": field is immutable
  remedy: [Do not replace]
  never: [force, new name]
- of: HelmRelease UpgradeFailed
  message: |-
    Helm upgrade failed: cannot patch "seed" with kind Job: Job.batch "seed" is invalid: spec.template: Invalid value: "object": field is immutable
  remedy: [delete the object]
- of: HelmRelease InstallFailed
  message: |-
    Helm install failed for release shop/web with chart web@1.0.0: execution error at (web/templates/a.yaml:3:4): the value cannot be changed after install
  cause: helm-render-failed
