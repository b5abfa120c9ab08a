- of: Kustomization ReconciliationFailed
  message: |-
    Queue/shop/orders dry-run failed (BadRequest): admission webhook "queues.example.com" does not support dry run
  summary: [queues.example.com, Queue shop/orders]
  remedy: [sideEffects]
- of: Kustomization ReconciliationFailed
  message: |-
    Tenant/shop dry-run failed, reason: BadRequest, error: admission webhook "tenants.example.com" does not support dry run
  summary: [Tenant shop]
