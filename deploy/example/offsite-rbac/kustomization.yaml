# Reading, with the usual kinds of an inventory, and actions as well.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../remote
  - ../../remote/actions
  - ../../remote/inventory
