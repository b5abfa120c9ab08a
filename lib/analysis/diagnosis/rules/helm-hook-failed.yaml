- of: HelmRelease UpgradeFailed
  message: |-
    Helm upgrade failed for release shop/web with chart web@2.0.0: pre-upgrade hooks failed: 1 error occurred:
    * job web-migrate failed: BackoffLimitExceeded
  summary: [pre-upgrade hook, web-migrate]
  commands: [logs job/web-migrate -n shop]
- of: HelmRelease InstallFailed
  message: |-
    Helm install failed: failed post-install: timed out waiting for the condition
  summary: [post-install hook]
- of: HelmRelease TestFailed
  message: |-
    Helm test failed for release shop/web.v4 with chart web@2.0.0: pod web-smoke failed
  summary: [test hook, web-smoke]
- of: HelmRelease InstallFailed
  message: |-
    Helm install failed: failed pre-install: warning: Hook pre-install web/templates/job.yaml failed: namespaces "jobs" not found
  cause: namespace-missing
