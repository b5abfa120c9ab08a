- of: HelmRelease UpgradeFailed
  message: |-
    Helm upgrade failed for release shop/web with chart web@2.0.0: context deadline exceeded
  conditions: &stalled
    - [
        Stalled,
        "True",
        MissingRollbackTarget,
        "Failed to perform remediation: missing target release for rollback: cannot remediate failed release",
      ]
  pod: { type: image-pull, image: "registry.example.com/web:2.0.0" }
  title: [No release to roll back to]
  summary: ["image registry.example.com/web:2.0.0 cannot be pulled"]
  commands: [reconcile helmrelease web -n shop --reset]
  reconcileHelps: false
- of: HelmRelease MissingRollbackTarget
  message: |-
    Failed to perform remediation: missing target release for rollback: cannot remediate failed release
  conditions: *stalled
  summary: [no successful version]
  remedy: [Then reset]
  never: [cannot remediate]
- of: HelmRelease UpgradeFailed
  message: |-
    Helm upgrade failed for release shop/web with chart web@2.0.0: pre-upgrade hooks failed: job web-migrate failed: BackoffLimitExceeded
  conditions: *stalled
  cause: helm-hook-failed
  remedy: [none to roll back to, reset the release]
  commands: [--reset]
