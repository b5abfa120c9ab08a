- of: HelmRelease UpgradeFailed
  message: |-
    Helm upgrade failed for release shop/web with chart web@2.0.0: another operation (install/upgrade/rollback) is in progress
  summary: [Release web]
  commands: [history web -n shop]
- of: HelmRelease PendingRelease
  message: |-
    Unlock of Helm release shop/store.v7 with chart web@2.0.0 in pending-upgrade state failed: conflict
  spec: { releaseName: store }
  summary: [Release store]
- of: HelmRelease StateError
  message: |-
    Could not determine release state: unable to determine state for release with status 'uninstalling'
  remedy: [helm uninstall]
  reconcileHelps: false
