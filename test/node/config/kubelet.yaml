apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
volumePluginDir: /var/lib/kubelet/volume-plugins

# Nothing answers there. With no address, warnings would use up the Events that the kubelet allows each pod.
clusterDNS: [127.0.0.1]
resolvConf: ""

# It runs unprivileged, and leaves the machine's cgroups alone.
featureGates:
  KubeletInUserNamespace: true
cgroupDriver: cgroupfs
cgroupsPerQOS: false
enforceNodeAllocatable: []

# How full the machine is must not change a test's result.
failSwapOn: false
localStorageCapacityIsolation: false
imageGCHighThresholdPercent: 100
evictionHard:
  memory.available: 0%

# Tests start their pods all at once.
maxPods: 250
registryPullQPS: 0
serializeImagePulls: false

# For the API server, which fetches logs. Nothing else can reach the node's network.
authentication:
  anonymous:
    enabled: true
  webhook:
    enabled: false
authorization:
  mode: AlwaysAllow
