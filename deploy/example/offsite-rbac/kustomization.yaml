# Reading, and actions as well. Flux lets a kustomization name files outside its folder.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../remote
  - ../../remote/actions.yaml
