# The usual kinds of an inventory, without Secrets. The token can then read every ConfigMap.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: headway-remote:inventory
rules:
  - { apiGroups: [""], resources: [configmaps, limitranges, resourcequotas], verbs: [list] }
  - { apiGroups: [networking.k8s.io], resources: [ingressclasses, ingresses, networkpolicies], verbs: [list] }
  - apiGroups:
      [
        admissionregistration.k8s.io,
        gateway.networking.k8s.io,
        policy,
        rbac.authorization.k8s.io,
        scheduling.k8s.io,
        storage.k8s.io,
      ]
    resources: ["*"]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: headway-remote:inventory
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "headway-remote:inventory" }
subjects:
  - { kind: ServiceAccount, name: headway, namespace: headway-remote }
