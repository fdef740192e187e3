# Required. `make publish` fills in repository and published. To install from a clone, name your image here.
image:
  repository: ""
  tag: ""         # empty is the chart's appVersion; quote one that looks like a number
  digest: ""      # wins over the tag
  published: ""   # REPOSITORY:TAG@DIGEST. It is used only while the repository and the tag are those that it names
  pullPolicy: IfNotPresent
imagePullSecrets: []

# Required: the API groups that your own teams write, each with the groups beneath it. genstamp denies CRDs and
# stamps objects there. [] is none. ["*"] is every group, other people's too.
# ownGroups: [example.com]

# genstamp's configuration file; see docs/reference/configuration.md. A change rolls the pods.
config:
  crds:
    level: warn # deny, warn or off, outside own groups
    rules: {}
    allowExemptAnnotation: true
    exemptUsers: []
    overrides: []
  stamp:
    requestAnnotations: []
    redeployers: []
    skipUsers: []
    plainManagers: []
    history: 5  # how many deploys each object lists; see docs/reference/history.md
    overrides: []
  status:       # see docs/reference/readiness.md
    faults: all # by-level counts stale status as a fault only on kinds at deny level
    overrides: []
  wake: []

# Who writes the webhooks' rules; see docs/reference/registration.md. With static, Helm does. With dynamic, the
# pods do once they can answer, and list only the groups that the cluster has.
registration: dynamic

crdWebhook:
  enabled: true
  timeoutSeconds: 10
  # Fail or Ignore, for all CRDs. Empty is Fail for those that the config could deny, and Ignore for the rest.
  failurePolicy: ""
  # API groups whose CRDs never reach genstamp, so that they install while it is down. Each is a
  # group or *.suffix. Such CRDs leave no trace in genstamp's metrics or the audit log, so for
  # CRDs that can wait for genstamp, use config.crds.overrides instead.
  bypass: []

# This webhook always fails open.
stampWebhook:
  enabled: true
  # Keep this short. The API server waits this long for a hung pod on each try of a write.
  timeoutSeconds: 1
  # What may reach the webhook. The group "*" means every custom resource that has a spec. To stamp
  # anything else, add a rule that names its group, and turn it on in config.stamp.overrides.
  rules:
    - apiGroups: [apps]
      resources: [daemonsets, deployments, statefulsets]
    - apiGroups: ["*"]
      resources: ["*"]
  # Empty stamps in every namespace but kube-system, kube-node-lease and the release's own.
  # A selector that you set replaces this, so it should leave those three out as well.
  namespaceSelector: {}
  objectSelector: {}
  # API groups whose objects never reach the webhook. Each is a group or *.suffix.
  skipGroups: []

# These lists are added to yours above, so that setting one of yours does not drop them.
# The groups are generated from the catalogue; see docs/reference/catalogue.md.
platformDefaults:
  # After crdWebhook.bypass: what a cluster needs before genstamp itself can run.
  bypass:
    - "*.cni.cncf.io"
    - "*.gke.io"
    - "*.k8s.io"
    - "*.openshift.io"
    - "acme.cert-manager.io"
    - "acn.azure.com"
    - "ceph.rook.io"
    - "cert-manager.io"
    - "cilium.io"
    - "cloud.google.com"
    - "crd.antrea.io"
    - "crd.k8s.amazonaws.com"
    - "crd.projectcalico.org"
    - "csi.ceph.io"
    - "frrk8s.metallb.io"
    - "k8s.ovn.org"
    - "karpenter.azure.com"
    - "karpenter.k8s.aws"
    - "karpenter.sh"
    - "kubeovn.io"
    - "longhorn.io"
    - "metallb.io"
    - "multitenancy.acn.azure.com"
    - "networking.k8s.aws"
    - "objectbucket.io"
    - "operator.tigera.io"
    - "projectcalico.org"
    - "vpcresources.k8s.aws"
  # After stampWebhook.skipGroups: what is written while a pod starts. Many of these objects are
  # cluster-scoped, and a namespace selector never excludes those.
  skipGroups:
    - "*.cni.cncf.io"
    - "*.storage.k8s.io"
    - "acn.azure.com"
    - "cilium.io"
    - "crd.antrea.io"
    - "crd.k8s.amazonaws.com"
    - "crd.projectcalico.org"
    - "k8s.ovn.org"
    - "kubeovn.io"
    - "longhorn.io"
    - "multitenancy.acn.azure.com"
    - "networking.gke.io"
    - "networking.k8s.aws"
    - "projectcalico.org"
    - "vpcresources.k8s.aws"

# See docs/reference/certificates.md.
certs:
  mode: self-managed        # self-managed, cert-manager or files
  validity: 2160h           # renewed with a third left
  caValidity: 87600h
  propagationDelay: 5s      # how long a CA stands in caBundle before its certificate is served
  overlap: 1h               # how long a replaced CA stays in caBundle; at least 10s, and longer than a rollout
  certManager:
    issuerRef:              # without a name, genstamp sets up a CA Issuer
      name: ""
      kind: Issuer
      group: cert-manager.io
  files:
    secretName: ""          # your Secret, with tls.crt, tls.key and ca.crt
    publishCA: true         # false leaves caBundle to an injector; see webhookAnnotations

# Annotations of both webhook configurations.
webhookAnnotations:
  # AKS otherwise edits the namespace selectors, which then conflicts with every upgrade.
  admissions.enforcer/disabled: "true"

replicas: 2
# Private GKE clusters let the control plane reach nodes on 443 and 10250 only.
port: 10250
healthPort: 8081
metricsPort: 8080
service:
  port: 443
# For a control plane that cannot reach pod addresses, such as EKS with a custom CNI. The three
# ports above must then be free on the nodes, and the kubelet has 10250.
hostNetwork: false
# How long a stopping pod serves on while the Service drops it.
shutdownDelaySeconds: 10
logLevel: info
extraArgs: []
extraEnv: []

# There is no CPU limit, since throttling would delay writes. GOMEMLIMIT follows the memory limit.
resources:
  requests: {cpu: 50m, memory: 64Mi}
  limits: {memory: 128Mi}

podDisruptionBudget:
  enabled: true
  maxUnavailable: 1
# Consider system-cluster-critical, so that an eviction does not block CRD installs.
priorityClassName: ""
# Empty prefers different nodes and different zones.
topologySpreadConstraints: []
nodeSelector:
  kubernetes.io/os: linux
tolerations: []
affinity: {}
podAnnotations: {}
podLabels: {}

# These meet the restricted Pod Security Standard.
podSecurityContext:
  runAsNonRoot: true
  seccompProfile: {type: RuntimeDefault}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}

# Limits who may connect to the pods. Each list holds NetworkPolicy peers, and an empty one allows all.
networkPolicy:
  enabled: false
  webhookFrom: []           # the API server's addresses, or its tunnel's pods
  metricsFrom: []

# A ClusterRole, <name>-pipeline, for you to bind to whoever runs the CLI. It may read the installed configuration.
pipelineRole:
  create: true

# Both need the Prometheus operator's CRDs.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
alerts:
  enabled: false
  labels: {}
  certificateExpiryDays: 7  # keep it below a third of certs.validity
  exemptionExpiryDays: 14

# Finds stale status from inside the cluster, and runs config.wake; see docs/reference/monitor.md.
monitor:
  enabled: false
  replicas: 1
  apiGroups: []             # the only API groups that it may read
  grace: 5m                 # how long an object may be behind before that is a fault
  healthPort: 8081
  metricsPort: 8080
  traces:                   # see docs/reference/traces.md
    endpoint: ""            # an OTLP collector, such as http://collector.tracing:4318. It turns traces on
    protocol: ""            # http/protobuf, which is the default, http/json or grpc
    headersSecret:          # a Secret in this namespace whose key holds name=value,name=value
      name: ""
      key: headers
  extraArgs: []
  extraEnv: []              # as in a container, such as other OTEL_ variables
  extraVolumes: []          # with extraVolumeMounts, for a collector's CA or a client certificate
  extraVolumeMounts: []
  resources:
    requests: {cpu: 50m, memory: 96Mi}
    limits: {memory: 256Mi}
  dashboard:
    enabled: false
    labels:
      grafana_dashboard: "1"
