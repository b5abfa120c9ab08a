# The logs of Pods and of Flux's controllers, with whatever they print.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: headway-remote:logs
rules:
  - { apiGroups: [""], resources: [pods/log], verbs: [get] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: headway-remote:logs
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "headway-remote:logs" }
subjects:
  - { kind: ServiceAccount, name: headway, namespace: headway-remote }
