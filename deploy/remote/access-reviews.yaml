# Lets Headway ask this cluster what a signed-in user may see and do.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: headway-remote:access-reviews
rules:
  - { apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: headway-remote:access-reviews
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "headway-remote:access-reviews" }
subjects:
  - { kind: ServiceAccount, name: headway, namespace: headway-remote }
