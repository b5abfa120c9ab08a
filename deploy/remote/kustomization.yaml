# What Headway needs on a cluster other than its own: kubectl --context offsite apply -k deploy/remote
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - account.yaml
  - read.yaml
  - workloads.yaml
  - access-reviews.yaml
  # Each of these says what it costs.
  # - actions
  # - inventory
  # - every-kind
  # - logs
