- of: GitRepository GitOperationFailed
  message: |-
    failed to checkout and determine revision: unable to list remote for 'https://git.example.com/infra': authentication required
  summary: ["https://git.example.com/infra is refused"]
- of: GitRepository GitOperationFailed
  message: |-
    failed to checkout and determine revision: unable to clone 'ssh://git@git.example.com/infra': ssh: handshake failed: knownhosts: key mismatch
  summary: [host key]
  remedy: [fingerprints]
- of: OCIRepository AuthenticationFailed
  message: |-
    failed to get secret 'shop/pull': secrets "pull" not found
  summary: [Secret shop/pull]
- of: HelmChart AuthenticationFailed
  message: |-
    failed to login to OCI registry: Get "https://registry.example.com/v2/": dial tcp: lookup registry.example.com on 10.96.0.10:53: no such host
  cause: source-unreachable
  summary: [does not resolve]
- of: HelmChart ChartPullError
  message: |-
    chart pull error: failed to login to OCI registry: Get "https://registry.example.com/v2/": tls: failed to verify certificate: x509: certificate signed by unknown authority
  cause: source-unreachable
- of: HelmRepository AuthenticationFailed
  message: |-
    failed to construct Helm client's TLS config: tls: private key does not match public key
- of: OCIRepository AuthenticationFailed
  message: |-
    failed to get credential from aws: failed to refresh cached credentials, no EC2 IMDS role found, operation error ec2imds: GetMetadata, request canceled, context deadline exceeded
  remedy: [cloud identity]
