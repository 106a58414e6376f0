# All that assay needs on a cluster. See docs/harness/kubernetes.md.
#
#   kubectl apply -f rbac.yaml
apiVersion: v1
kind: Namespace
metadata:
  name: assay
  labels:
    # Tasks run as root, which "restricted" forbids.
    pod-security.kubernetes.io/enforce: baseline
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: assay
  namespace: assay
rules:
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [create, list, deletecollection]
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: [create, deletecollection]
  # Events say why a Job has no pod.
  - apiGroups: [""]
    resources: [pods, events]
    verbs: [list]
  # A WebSocket begins with a GET.
  - apiGroups: [""]
    resources: [pods/exec]
    verbs: [create, get]
---
# The account that assay itself runs as. The tasks' pods get no token.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: assay
  namespace: assay
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: assay
  namespace: assay
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: assay
subjects:
  - kind: ServiceAccount
    name: assay
    namespace: assay
