- of: GitRepository GitOperationFailed
  message: |-
    failed to checkout and determine revision: unable to clone 'https://git.example.com/infra': couldn't find remote ref "refs/heads/feature"
  summary: [refs/heads/feature]
- of: OCIRepository OCIArtifactPullFailed
  message: |-
    failed to determine artifact digest: GET https://registry.example.com/v2/web/manifests/v3: MANIFEST_UNKNOWN: manifest unknown
  summary: [matches v3]
- of: Bucket BucketOperationFailed
  message: |-
    bucket 'manifests' not found
  summary: [no bucket manifests]
