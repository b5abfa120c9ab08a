# The evidence for a failure, and what holds a deletion. A Pod's spec shows its literal environment variables.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: headway-remote:workloads
rules:
  - { apiGroups: [""], resources: [events, pods], verbs: [get, list, watch] }
  - { apiGroups: [apps], resources: [deployments, replicasets], verbs: [get, list, watch] }
  - apiGroups: [""]
    resources: [namespaces, nodes, persistentvolumeclaims, persistentvolumes, serviceaccounts, services]
    verbs: [get, list]
  - { apiGroups: [apps], resources: [daemonsets, statefulsets], verbs: [get, list] }
  - { apiGroups: [batch], resources: [cronjobs, jobs], verbs: [get, list] }
  - { apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, list] }
  - { apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [get, list] }
  - { apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [get, list] }
  - { apiGroups: [apiregistration.k8s.io], resources: [apiservices], verbs: [get, list] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: headway-remote:workloads
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "headway-remote:workloads" }
subjects:
  - { kind: ServiceAccount, name: headway, namespace: headway-remote }
