- of: HelmRelease InstallFailed
  message: |-
    Helm install failed for release shop/web with chart web@2.0.0: template: web/templates/ingress.yaml:12:20: executing "web/templates/ingress.yaml" at <.Values.ingress.tls.name>: nil pointer evaluating interface {}.name
  summary: ["web/templates/ingress.yaml:12", nil pointer]
- of: HelmRelease RollbackSucceeded
  message: |-
    Helm rollback to previous release shop/web.v3 with chart web@1.9.0 succeeded
  conditions:
    - [
        Released,
        "False",
        UpgradeFailed,
        "Helm upgrade failed: values don't meet the specifications of the schema(s) in the following chart(s): web: - replicas: Invalid type. Expected: integer, given: string",
      ]
  summary: [schema, "replicas: Invalid type"]
