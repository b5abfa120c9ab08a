- of: GitRepository GitOperationFailed
  message: |-
    failed to checkout and determine revision: unable to list remote for 'ssh://git@git.example.com/infra': dial tcp 192.0.2.7:22: connect: connection refused
  summary: [git.example.com, refused]
  reconcileHelps: true
- of: HelmRepository Failed
  message: |-
    failed to fetch Helm repository index: Get "https://charts.example.com/index.yaml": tls: failed to verify certificate: x509: certificate has expired
  summary: [certificate is not trusted]
  remedy: [ca.crt]
- of: GitRepository Failed
  message: |-
    unable to archive artifact to storage: no space left on device
  cause: unknown
