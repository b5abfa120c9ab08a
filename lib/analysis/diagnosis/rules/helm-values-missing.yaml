- of: HelmRelease ValuesError
  message: |-
    could not resolve Secret chart values reference 'shop/web-values' with key 'values.yaml': secrets "web-values" not found
  conditions: [[Released, "False", UpgradeFailed, "Helm upgrade failed: context deadline exceeded"]]
  summary: [Secret shop/web-values, does not exist]
- of: HelmRelease ValuesError
  message: |-
    could not resolve ConfigMap chart values reference 'shop/web' with key 'prod.yaml': key not found
  summary: [has no key prod.yaml]
- of: HelmChart ValuesFilesError
  message: |-
    values files merge error: failed to merge chart values: no values file found at path 'values-prod.yaml'
  summary: [values-prod.yaml]
