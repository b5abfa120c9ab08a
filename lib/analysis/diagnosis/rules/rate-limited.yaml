- of: OCIRepository OCIArtifactPullFailed
  message: |-
    failed to determine artifact digest: GET https://index.docker.io/v2/acme/web/manifests/2: TOOMANYREQUESTS: You have reached your unauthenticated pull rate limit.
  spec: { url: "oci://docker.io/acme/web" }
  summary: ["oci://docker.io/acme/web"]
  reconcileHelps: false
- of: HelmRepository Failed
  message: |-
    failed to fetch Helm repository index: failed to fetch https://charts.example.com/index.yaml : 429 Too Many Requests
  summary: [charts.example.com]
