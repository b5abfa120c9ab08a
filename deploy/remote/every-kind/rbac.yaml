# Terminating and leftover objects of every kind. The token can then list every Secret, values included.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: headway-remote:every-kind
rules:
  # No get: on "*" it would reach subresources too, nodes/proxy and pods/exec among them.
  - { apiGroups: ["*"], resources: ["*"], verbs: [list] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: headway-remote:every-kind
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "headway-remote:every-kind" }
subjects:
  - { kind: ServiceAccount, name: headway, namespace: headway-remote }
