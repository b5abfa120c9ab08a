apiVersion: v1
kind: Namespace
metadata:
  name: headway-remote
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: headway
  namespace: headway-remote
automountServiceAccountToken: false
