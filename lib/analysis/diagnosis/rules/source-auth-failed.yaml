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
