# Facts about other projects, each confirmed at the commit that it cites. traits.go says what
# follows from each kind of fact. After a change, run `go generate ./...`.

- project: Actions Runner Controller
  facts:
    - fact: accepts-unknown-fields
      kinds: ["runners.actions.summerwind.dev", "runnerdeployments.actions.summerwind.dev", "runnerreplicasets.actions.summerwind.dev"]
      note: Their webhooks use controller-runtime's lenient decoder.
      source: {repository: actions/actions-runner-controller, commit: 2ee6b3b8e8d2781c2f2bd4f0033fbb436465c5c1, path: apis/actions.summerwind.net/v1alpha1/runnerdeployment_webhook.go}
    - fact: keeps-annotations
      kinds: ["autoscalingrunnersets.actions.github.com", "autoscalinglisteners.actions.github.com"]
      note: Runner and listener pods get only the controller's own keys and those that the spec names.
      source: {repository: actions/actions-runner-controller, commit: 2ee6b3b8e8d2781c2f2bd4f0033fbb436465c5c1, path: controllers/actions.github.com/resourcebuilder.go}
    - fact: keeps-annotations
      kinds: ["runnerdeployments.actions.summerwind.dev", "runnerreplicasets.actions.summerwind.dev"]
      note: Runners and their template hash come from spec.template.
      source: {repository: actions/actions-runner-controller, commit: 2ee6b3b8e8d2781c2f2bd4f0033fbb436465c5c1, path: controllers/actions.summerwind.net/runnerdeployment_controller.go}
    - fact: keeps-annotations
      kinds: ["runnersets.actions.summerwind.dev"]
      note: The StatefulSet's pod template comes from spec.template.
      source: {repository: actions/actions-runner-controller, commit: 2ee6b3b8e8d2781c2f2bd4f0033fbb436465c5c1, path: controllers/actions.summerwind.net/runnerset_controller.go}
    - fact: keeps-annotations
      kinds: ["runners.actions.summerwind.dev"]
      note: A Runner's annotations are copied to its pod at creation, but a later change does not replace the pod.
      source: {repository: actions/actions-runner-controller, commit: 2ee6b3b8e8d2781c2f2bd4f0033fbb436465c5c1, path: controllers/actions.summerwind.net/runner_controller.go}
    - fact: compares-annotations
      users: ["system:serviceaccount:*:*gha-rs-controller*"]
      note: In versions after 0.14.2 it deletes and recreates an AutoscalingListener, which has no owner, whenever its annotations differ from the wanted ones.
      source: {repository: actions/actions-runner-controller, commit: 2ee6b3b8e8d2781c2f2bd4f0033fbb436465c5c1, path: controllers/actions.github.com/autoscalingrunnerset_controller.go}

- project: Altinity ClickHouse Operator
  facts:
    - fact: copies-annotations
      kinds: ["clickhouseinstallations.clickhouse.altinity.com", "clickhousekeeperinstallations.clickhouse-keeper.altinity.com"]
      note: "An installation's annotations go into every host's pod template, unless the operator's configuration excludes them."
      source: {repository: Altinity/clickhouse-operator, commit: 50e8d0490678185f290336acbdfbf9534d60367d, path: pkg/model/common/tags/annotator/annotator.go}
    - fact: copies-annotations
      kinds: ["clickhouseinstallationtemplates.clickhouse.altinity.com"]
      note: "A template's annotations are merged into each installation that uses it, and so reach its pod templates."
      source: {repository: Altinity/clickhouse-operator, commit: 50e8d0490678185f290336acbdfbf9534d60367d, path: pkg/model/chi/normalizer/templates_cr/chi.go}
    - fact: destructive-generation
      kinds: ["clickhouseinstallations.clickhouse.altinity.com"]
      note: "A new generation starts a reconcile, which restarts the hosts while spec.restart is RollingUpdate."
      source: {repository: Altinity/clickhouse-operator, commit: 50e8d0490678185f290336acbdfbf9534d60367d, path: pkg/controller/chi/worker.go}

- project: Amazon VPC CNI
  facts:
    - fact: platform-crds
      groups: ["crd.k8s.amazonaws.com"]
      note: An ENIConfig chooses the subnet of a node's pods.
      source: {repository: aws/amazon-vpc-cni-k8s, commit: b52188387f2e2f10bf289ace929d6a63b176a4fa, path: charts/aws-vpc-cni/crds/customresourcedefinition.yaml}
    - fact: platform-objects
      groups: ["crd.k8s.amazonaws.com"]
      note: Pods on a custom network get no address without their ENIConfig.
      source: {repository: aws/amazon-vpc-cni-k8s, commit: b52188387f2e2f10bf289ace929d6a63b176a4fa, path: charts/aws-vpc-cni/crds/customresourcedefinition.yaml}
    - fact: platform-crds
      groups: ["networking.k8s.aws"]
      note: Its network policy agent works from PolicyEndpoints.
      source: {repository: aws/amazon-network-policy-controller-k8s, commit: ecc7e6a79394528bdb397e1fbd927dae64383bec, path: config/crd/bases/networking.k8s.aws_policyendpoints.yaml}
    - fact: platform-objects
      groups: ["networking.k8s.aws"]
      note: PolicyEndpoints list the addresses of pods as they come and go.
      source: {repository: aws/amazon-network-policy-controller-k8s, commit: ecc7e6a79394528bdb397e1fbd927dae64383bec, path: config/crd/bases/networking.k8s.aws_policyendpoints.yaml}
    - fact: platform-crds
      groups: ["vpcresources.k8s.aws"]
      note: Its resource controller gives pods network interfaces and security groups.
      source: {repository: aws/amazon-vpc-resource-controller-k8s, commit: b8d425119bdba371202882b808f202c6073a46cc, path: config/crd/bases/vpcresources.k8s.aws_cninodes.yaml}
    - fact: platform-objects
      groups: ["vpcresources.k8s.aws"]
      note: A CNINode is written for a node before its pods get their own interfaces.
      source: {repository: aws/amazon-vpc-resource-controller-k8s, commit: b8d425119bdba371202882b808f202c6073a46cc, path: config/crd/bases/vpcresources.k8s.aws_cninodes.yaml}

- project: Antrea
  facts:
    - fact: platform-crds
      groups: ["crd.antrea.io"]
      note: It provides the pod network.
      source: {repository: antrea-io/antrea, commit: fc70f2bb7037f398196fd42210d34800cb6aa398, path: build/charts/antrea/crds/ippool.yaml}
    - fact: platform-objects
      groups: ["crd.antrea.io"]
      note: Its IPPools record the addresses that pods get.
      source: {repository: antrea-io/antrea, commit: fc70f2bb7037f398196fd42210d34800cb6aa398, path: build/charts/antrea/crds/ippool.yaml}

- project: Argo CD
  facts:
    - fact: keeps-annotations
      kinds: ["applications.argoproj.io", "applicationsets.argoproj.io", "appprojects.argoproj.io"]
      note: It applies what the sources render, and makes no pods from these objects themselves.
      source: {repository: argoproj/argo-cd, commit: 37ee0097cf851bc2dd7665fc081bbce61a7e836e, path: controller/sync.go}
    - fact: applies-objects
      kinds: ["applications.argoproj.io"]
      applier:
        kind: Application
        format: application
        nameKey: argocd.argoproj.io/tracking-id
        namespace: argocd
        ignoredBy: {argocd.argoproj.io/ignore-healthcheck: ["true"]}
      note: status.resources has each object of the last comparison, hooks and those to be pruned among them.
      source: {repository: argoproj/argo-cd, commit: 0070a1438641041da0a2919af69eb81280c6a7ca, path: controller/state.go}
    - fact: reads-inputs
      kinds: ["applicationsets.argoproj.io"]
      inputs:
        - {ref: spec.generators, by: polling, defaultInterval: 3m}
      note: A Git generator reads its repository at intervals, and no status says which commit it has read.
      source: {repository: argoproj/argo-cd, commit: 37ee0097cf851bc2dd7665fc081bbce61a7e836e, path: applicationset/generators/git.go}

- project: Argo Events
  facts:
    - fact: accepts-unknown-fields
      kinds: ["eventbus.argoproj.io", "eventsources.argoproj.io", "sensors.argoproj.io"]
      note: Its optional webhook decodes with plain JSON unmarshalling, which drops unknown fields.
      source: {repository: argoproj/argo-events, commit: 6478ece495f951dde9f183ae58fde134c52f41a5, path: pkg/webhook/validator/validator.go}
    - fact: keeps-annotations
      kinds: ["sensors.argoproj.io"]
      note: Pod annotations come from spec.template.metadata, and the copy of the Sensor in the pod's environment has no annotations or generation.
      source: {repository: argoproj/argo-events, commit: 6478ece495f951dde9f183ae58fde134c52f41a5, path: pkg/reconciler/sensor/resource.go}
    - fact: keeps-annotations
      kinds: ["eventsources.argoproj.io"]
      note: Pod annotations come from spec.template.metadata, and the copy of the EventSource in the pod's environment has no annotations or generation.
      source: {repository: argoproj/argo-events, commit: 6478ece495f951dde9f183ae58fde134c52f41a5, path: pkg/reconciler/eventsource/resource.go}
    - fact: keeps-annotations
      kinds: ["eventbus.argoproj.io"]
      note: Pod annotations come from a metadata field in the bus's spec.
      source: {repository: argoproj/argo-events, commit: 6478ece495f951dde9f183ae58fde134c52f41a5, path: pkg/reconciler/eventbus/installer/jetstream.go}

- project: Argo Rollouts
  facts:
    - fact: keeps-annotations
      kinds: ["rollouts.argoproj.io"]
      note: A Rollout's annotations reach its ReplicaSet's metadata, while the pod template and its hash come from spec.template.
      source: {repository: argoproj/argo-rollouts, commit: 9f8d111d8f8e3e88b6d7f8bbdf62fd3cd863ef9d, path: rollout/sync.go}
    - fact: keeps-annotations
      kinds: ["experiments.argoproj.io"]
      note: An Experiment's own annotations reach neither its ReplicaSets nor their pod templates.
      source: {repository: argoproj/argo-rollouts, commit: 9f8d111d8f8e3e88b6d7f8bbdf62fd3cd863ef9d, path: experiments/replicaset.go}
    - fact: names-generation-elsewhere
      kinds: ["rollouts.argoproj.io"]
      profile: {observed: "status.?observedGeneration"}
      note: "It writes the generation as a string."
      source: {repository: argoproj/argo-rollouts, commit: 9f8d111d8f8e3e88b6d7f8bbdf62fd3cd863ef9d, path: rollout/sync.go}
    - fact: reads-inputs
      kinds: ["rollouts.argoproj.io"]
      inputs:
        - {ref: spec.workloadRef, group: apps, kinds: [Deployment], by: generation, taken: status.workloadObservedGeneration}
      note: With a workloadRef, its pod template is that of another workload.
      source: {repository: argoproj/argo-rollouts, commit: 9f8d111d8f8e3e88b6d7f8bbdf62fd3cd863ef9d, path: rollout/templateref.go}

- project: Argo Workflows
  facts:
    - fact: keeps-annotations
      kinds: ["workflows.argoproj.io", "workflowtemplates.argoproj.io", "clusterworkflowtemplates.argoproj.io", "cronworkflows.argoproj.io", "workfloweventbindings.argoproj.io"]
      note: A step's pod gets the controller's keys and those that the spec names, and none of the object's own.
      source: {repository: argoproj/argo-workflows, commit: f016ad89eb269d282aec06dc491c29f396a38df4, path: workflow/controller/workflowpod.go}

- project: AWS Load Balancer Controller
  facts:
    - fact: accepts-unknown-fields
      kinds: ["targetgroupbindings.elbv2.k8s.aws", "ingressclassparams.elbv2.k8s.aws", "globalaccelerators.aga.k8s.aws"]
      note: Its webhooks use controller-runtime's lenient decoder.
      source: {repository: kubernetes-sigs/aws-load-balancer-controller, commit: 225f44568848eb25f13e304a5f1cc68c0cd9415d, path: pkg/webhook/validating_handler.go}
    - fact: keeps-annotations
      kinds: ["albtargetcontrolconfigs.elbv2.k8s.aws", "globalaccelerators.aga.k8s.aws", "ingressclassparams.elbv2.k8s.aws",
        "listenerruleconfigurations.gateway.k8s.aws", "loadbalancerconfigurations.gateway.k8s.aws", "targetgroupbindings.elbv2.k8s.aws",
        "targetgroupconfigurations.gateway.k8s.aws"]
      note: It manages AWS load balancers and makes no pods.
      source: {repository: kubernetes-sigs/aws-load-balancer-controller, commit: 225f44568848eb25f13e304a5f1cc68c0cd9415d, path: main.go}
    - fact: compares-annotations
      users: ["system:serviceaccount:*:*aws-load-balancer-controller*"]
      note: It patches a TargetGroupBinding that it made, which has no owner, whenever its annotations differ from the wanted ones.
      source: {repository: kubernetes-sigs/aws-load-balancer-controller, commit: 225f44568848eb25f13e304a5f1cc68c0cd9415d, path: pkg/deploy/elbv2/target_group_binding_manager.go}

- project: Azure CNI
  facts:
    - fact: platform-crds
      groups: ["acn.azure.com"]
      note: It provides the pod network.
      source: {repository: Azure/azure-container-networking, commit: cbd7560cfc18572a7182d30a68e882b6107c004c, path: crd/nodenetworkconfig/manifests/acn.azure.com_nodenetworkconfigs.yaml}
    - fact: platform-objects
      groups: ["acn.azure.com"]
      note: A node asks for more pod addresses by writing its NodeNetworkConfig.
      source: {repository: Azure/azure-container-networking, commit: cbd7560cfc18572a7182d30a68e882b6107c004c, path: crd/nodenetworkconfig/manifests/acn.azure.com_nodenetworkconfigs.yaml}
    - fact: platform-crds
      groups: ["multitenancy.acn.azure.com"]
      note: It provides pod networks for separate tenants.
      source: {repository: Azure/azure-container-networking, commit: cbd7560cfc18572a7182d30a68e882b6107c004c, path: crd/multitenancy/manifests/multitenancy.acn.azure.com_multitenantpodnetworkconfigs.yaml}
    - fact: platform-objects
      groups: ["multitenancy.acn.azure.com"]
      note: A pod on a tenant's network gets a MultitenantPodNetworkConfig.
      source: {repository: Azure/azure-container-networking, commit: cbd7560cfc18572a7182d30a68e882b6107c004c, path: crd/multitenancy/manifests/multitenancy.acn.azure.com_multitenantpodnetworkconfigs.yaml}

- project: Calico
  facts:
    - fact: platform-crds
      groups: ["projectcalico.org"]
      note: It provides the pod network.
      source: {repository: projectcalico/calico, commit: 87c15906f20c4ca1fda55af92295e7678b0cc0b2, path: api/config/crd/projectcalico.org_ipamblocks.yaml}
    - fact: platform-objects
      groups: ["projectcalico.org"]
      note: Its address blocks are written when a pod gets an address.
      source: {repository: projectcalico/calico, commit: 87c15906f20c4ca1fda55af92295e7678b0cc0b2, path: api/config/crd/projectcalico.org_ipamblocks.yaml}
    - fact: platform-crds
      groups: ["crd.projectcalico.org"]
      note: This group stores the pod network's state.
      source: {repository: projectcalico/calico, commit: 87c15906f20c4ca1fda55af92295e7678b0cc0b2, path: libcalico-go/config/crd/crd.projectcalico.org_ipamblocks.yaml}
    - fact: platform-objects
      groups: ["crd.projectcalico.org"]
      note: Its address blocks are written when a pod gets an address.
      source: {repository: projectcalico/calico, commit: 87c15906f20c4ca1fda55af92295e7678b0cc0b2, path: libcalico-go/config/crd/crd.projectcalico.org_ipamblocks.yaml}
    - fact: platform-crds
      groups: ["operator.tigera.io"]
      note: Its operator installs the pod network from an Installation.
      source: {repository: projectcalico/calico, commit: 87c15906f20c4ca1fda55af92295e7678b0cc0b2, path: charts/crd.projectcalico.org.v1/templates/operator.tigera.io_installations.yaml}

- project: cass-operator
  facts:
    - fact: destructive-generation
      kinds: ["cassandradatacenters.cassandra.datastax.com"]
      note: "After an upgrade of the operator it holds back changes to the StatefulSets until the generation rises, and then restarts the racks."
      source: {repository: k8ssandra/cass-operator, commit: d56972905e8b67502578bdbd832a09e653fa8e16, path: pkg/reconciliation/reconcile_racks.go}

- project: cert-manager
  facts:
    - fact: accepts-unknown-fields
      kinds: ["certificates.cert-manager.io", "certificaterequests.cert-manager.io", "issuers.cert-manager.io", "clusterissuers.cert-manager.io", "orders.acme.cert-manager.io", "challenges.acme.cert-manager.io"]
      note: "Its validating webhook uses a decoder that is not strict."
      source: {repository: cert-manager/cert-manager, commit: 2d0d7f7f74241a9cbf79f0e2a7bb247238ee09fd, path: pkg/webhook/admission/custom_validator_webhook.go}
    - fact: keeps-annotations
      kinds: ["certificates.cert-manager.io", "certificaterequests.cert-manager.io", "issuers.cert-manager.io", "clusterissuers.cert-manager.io", "orders.acme.cert-manager.io", "challenges.acme.cert-manager.io"]
      note: "An HTTP-01 solver pod has fixed annotations and those of the solver's pod template."
      source: {repository: cert-manager/cert-manager, commit: 2d0d7f7f74241a9cbf79f0e2a7bb247238ee09fd, path: pkg/issuer/acme/http/pod.go}
    - fact: platform-crds
      groups: ["cert-manager.io"]
      note: It can issue genstamp's own serving certificate.
      source: {repository: cert-manager/cert-manager, commit: 2d0d7f7f74241a9cbf79f0e2a7bb247238ee09fd, path: deploy/crds/cert-manager.io_certificates.yaml}
    - fact: platform-crds
      groups: ["acme.cert-manager.io"]
      note: Its ACME kinds install with the rest of cert-manager.
      source: {repository: cert-manager/cert-manager, commit: 2d0d7f7f74241a9cbf79f0e2a7bb247238ee09fd, path: deploy/crds/acme.cert-manager.io_orders.yaml}

- project: Cilium
  facts:
    - fact: platform-crds
      groups: ["cilium.io"]
      note: It provides the pod network.
      source: {repository: cilium/cilium, commit: 026740195c43504fcf9e1fd6b8c92754d45c0f5d, path: pkg/k8s/apis/cilium.io/register.go}
    - fact: platform-objects
      groups: ["cilium.io"]
      note: A new pod gets an endpoint and an identity as custom resources.
      source: {repository: cilium/cilium, commit: 026740195c43504fcf9e1fd6b8c92754d45c0f5d, path: pkg/k8s/apis/cilium.io/register.go}

- project: CloudNativePG
  facts:
    - fact: accepts-unknown-fields
      kinds: ["backups.postgresql.cnpg.io", "clusters.postgresql.cnpg.io", "databases.postgresql.cnpg.io", "poolers.postgresql.cnpg.io", "scheduledbackups.postgresql.cnpg.io"]
      note: "Its webhooks use controller-runtime's typed decoding, which ignores unknown fields."
      source: {repository: cloudnative-pg/cloudnative-pg, commit: a95a534dbe0854495b863bbc1b7651f74d310916, path: internal/webhook/v1/cluster_webhook.go}
    - fact: keeps-annotations
      kinds: ["backups.postgresql.cnpg.io", "clusterimagecatalogs.postgresql.cnpg.io", "clusters.postgresql.cnpg.io", "databaseroles.postgresql.cnpg.io",
        "databases.postgresql.cnpg.io", "failoverquorums.postgresql.cnpg.io", "imagecatalogs.postgresql.cnpg.io", "poolers.postgresql.cnpg.io",
        "publications.postgresql.cnpg.io", "scheduledbackups.postgresql.cnpg.io", "subscriptions.postgresql.cnpg.io"]
      note: "Pods inherit only the annotations that match the operator's INHERITED_ANNOTATIONS setting, which is empty by default."
      source: {repository: cloudnative-pg/cloudnative-pg, commit: a95a534dbe0854495b863bbc1b7651f74d310916, path: pkg/utils/labels_annotations.go}
    - fact: pauses-by-annotation
      kinds: ["*"]
      pause: {annotation: cnpg.io/reconciliationLoop, values: ["disabled"]}
      note: "It disables the reconciliation loop."
      source: {repository: cloudnative-pg/cloudnative-pg, commit: a95a534dbe0854495b863bbc1b7651f74d310916, path: pkg/utils/labels_annotations.go}

- project: Cluster API
  facts:
    - fact: accepts-unknown-fields
      kinds: ["clusters.cluster.x-k8s.io", "clusterclasses.cluster.x-k8s.io", "machines.cluster.x-k8s.io", "machinesets.cluster.x-k8s.io", "machinedeployments.cluster.x-k8s.io", "machinepools.cluster.x-k8s.io", "machinehealthchecks.cluster.x-k8s.io", "machinedrainrules.cluster.x-k8s.io", "clusterresourcesets.addons.cluster.x-k8s.io", "clusterresourcesetbindings.addons.cluster.x-k8s.io", "ipaddresses.ipam.cluster.x-k8s.io", "ipaddressclaims.ipam.cluster.x-k8s.io", "extensionconfigs.runtime.cluster.x-k8s.io"]
      note: Its core webhooks are built with controller-runtime, whose decoder is lenient.
      source: {repository: kubernetes-sigs/cluster-api, commit: ae7ff047db499ac3858ade268ba38db8c9f128bb, path: core/config/webhook/manifests.yaml}
    - fact: accepts-unknown-fields
      kinds: ["kubeadmconfigs.bootstrap.cluster.x-k8s.io", "kubeadmconfigtemplates.bootstrap.cluster.x-k8s.io"]
      note: The kubeadm bootstrap webhooks use controller-runtime's lenient decoder.
      source: {repository: kubernetes-sigs/cluster-api, commit: ae7ff047db499ac3858ade268ba38db8c9f128bb, path: bootstrap/kubeadm/webhooks/admission/kubeadmconfig.go}
    - fact: accepts-unknown-fields
      kinds: ["kubeadmcontrolplanes.controlplane.cluster.x-k8s.io", "kubeadmcontrolplanetemplates.controlplane.cluster.x-k8s.io"]
      note: The kubeadm control plane webhooks use controller-runtime's lenient decoder.
      source: {repository: kubernetes-sigs/cluster-api, commit: ae7ff047db499ac3858ade268ba38db8c9f128bb, path: controlplane/kubeadm/webhooks/admission/kubeadmcontrolplane.go}
    - fact: keeps-annotations
      kinds: ["machinedeployments.cluster.x-k8s.io", "machinesets.cluster.x-k8s.io"]
      note: A MachineDeployment's annotations reach its MachineSets' metadata only, and no annotation counts towards a rollout.
      source: {repository: kubernetes-sigs/cluster-api, commit: ae7ff047db499ac3858ade268ba38db8c9f128bb, path: core/reconcilers/machinedeployment/mdutil/util.go}
    - fact: keeps-annotations
      kinds: ["machinepools.cluster.x-k8s.io"]
      note: Its Machines get annotations from spec.template, and none of the pool's own.
      source: {repository: kubernetes-sigs/cluster-api, commit: ae7ff047db499ac3858ade268ba38db8c9f128bb, path: core/reconcilers/machinepool/machinepool_controller_phases.go}
    - fact: keeps-annotations
      kinds: ["kubeadmcontrolplanes.controlplane.cluster.x-k8s.io"]
      note: Its Machines get annotations from spec.machineTemplate, and none of the control plane's own.
      source: {repository: kubernetes-sigs/cluster-api, commit: ae7ff047db499ac3858ade268ba38db8c9f128bb, path: controlplane/kubeadm/pkg/desiredstate/desired_state.go}
    - fact: keeps-annotations
      kinds: ["clusters.cluster.x-k8s.io", "clusterclasses.cluster.x-k8s.io"]
      note: The topology controller patches a change of metadata in place, and replaces machines only for a change of spec.
      source: {repository: kubernetes-sigs/cluster-api, commit: ae7ff047db499ac3858ade268ba38db8c9f128bb, path: core/reconcilers/topology/cluster/reconcile_state.go}
    - fact: pauses-by-annotation
      kinds: ["*"]
      pause: {annotation: cluster.x-k8s.io/paused}
      note: "Its presence pauses the object, whatever its value."
      source: {repository: kubernetes-sigs/cluster-api, commit: ae7ff047db499ac3858ade268ba38db8c9f128bb, path: util/annotations/helpers.go}

- project: Crossplane
  facts:
    - fact: destructive-generation
      kinds: ["providers.pkg.crossplane.io", "functions.pkg.crossplane.io", "configurations.pkg.crossplane.io"]
      note: "The generation is part of a package revision's name, so a new one deactivates the running revision and replaces a provider's or function's pods."
      source: {repository: crossplane/crossplane, commit: 2d040d2daf4e001799c4154a4a09b9e1f40d7fde, path: internal/controller/pkg/manager/reconciler.go}
    - fact: destructive-generation
      kinds: ["compositeresourcedefinitions.apiextensions.crossplane.io"]
      note: "A new generation stops the controller of the composite resources that it defines, and starts another, which reconciles them all."
      source: {repository: crossplane/crossplane, commit: 2d040d2daf4e001799c4154a4a09b9e1f40d7fde, path: internal/controller/apiextensions/definition/reconciler.go}
    - fact: destructive-annotations
      kinds: ["compositions.apiextensions.crossplane.io"]
      note: "A Composition's hash covers its annotations, so each change makes a CompositionRevision, to which composite resources then move."
      source: {repository: crossplane/crossplane, commit: 2d040d2daf4e001799c4154a4a09b9e1f40d7fde, path: apis/apiextensions/v1/composition_hash.go}
    - fact: keeps-annotations
      kinds: ["providers.pkg.crossplane.io", "functions.pkg.crossplane.io", "configurations.pkg.crossplane.io"]
      note: "A package's revision takes the common annotations in its spec, and not those in its metadata."
      source: {repository: crossplane/crossplane, commit: 2d040d2daf4e001799c4154a4a09b9e1f40d7fde, path: internal/controller/pkg/manager/reconciler.go}
    - fact: pauses-by-annotation
      kinds: ["*"]
      pause: {annotation: crossplane.io/paused, values: ["true"]}
      note: "The reconciler marks the object as paused, and returns."
      source: {repository: crossplane/crossplane, commit: 2d040d2daf4e001799c4154a4a09b9e1f40d7fde, path: internal/controller/apiextensions/composite/reconciler.go}

- project: Crunchy PGO
  facts:
    - fact: keeps-annotations
      kinds: ["pgadmins.postgres-operator.crunchydata.com", "pgupgrades.postgres-operator.crunchydata.com", "postgresclusters.postgres-operator.crunchydata.com"]
      note: "Pod templates take their annotations from metadata fields inside the spec."
      source: {repository: CrunchyData/postgres-operator, commit: 0fbac3062d649b2b5fadde4e00f17bad250c0052, path: internal/controller/postgrescluster/instance.go}

- project: DevWorkspace operator
  facts:
    - fact: destructive-annotations
      kinds: ["devworkspaces.workspace.devfile.io"]
      note: "Up to 0.2.3, its webhook lets others than the creator start or stop a restricted workspace only if its annotations stay as they are. Later versions allow the change."
      source: {repository: devfile/devworkspace-operator, commit: 98fffa7b775cb10da821bffe2f2c1f743ace22e9, path: webhook/workspace/handler/immutable.go}

- project: Dragonfly operator
  facts:
    - fact: keeps-annotations
      kinds: ["dragonflies.dragonflydb.io"]
      note: "The pod template takes its annotations from fields of the spec."
      source: {repository: dragonflydb/dragonfly-operator, commit: b28637d78d828f80a3b3fd76acaa2dd6e3c28603, path: internal/resources/resources.go}

- project: Elastic Cloud on Kubernetes
  facts:
    - fact: accepts-unknown-fields
      kinds: ["*.k8s.elastic.co"]
      note: "Its unknown-field check reads only kubectl's last-applied-configuration annotation, and the object itself is decoded leniently."
      source: {repository: elastic/cloud-on-k8s, commit: 7b93383d8ec1569ba99bdf9e59ad70a813fe99f8, path: pkg/apis/common/v1/validations.go}
    - fact: keeps-annotations
      kinds: ["agents.agent.k8s.elastic.co", "apmservers.apm.k8s.elastic.co", "autoopsagentpolicies.autoops.k8s.elastic.co", "beats.beat.k8s.elastic.co",
        "elasticmapsservers.maps.k8s.elastic.co", "elasticsearchautoscalers.autoscaling.k8s.elastic.co", "elasticsearches.elasticsearch.k8s.elastic.co",
        "enterprisesearches.enterprisesearch.k8s.elastic.co", "kibanas.kibana.k8s.elastic.co", "logstashes.logstash.k8s.elastic.co",
        "packageregistries.packageregistry.k8s.elastic.co", "stackconfigpolicies.stackconfigpolicy.k8s.elastic.co"]
      note: "Annotations reach pods only where the object opts in with ECK's propagate-annotations annotation, whose value * would include the stamp."
      source: {repository: elastic/cloud-on-k8s, commit: 7b93383d8ec1569ba99bdf9e59ad70a813fe99f8, path: pkg/controller/common/annotation/metadata_propagation.go}
    - fact: pauses-by-annotation
      kinds: ["*"]
      pause: {annotation: eck.k8s.elastic.co/managed, values: ["false"]}
      note: "The operator skips an object that is not managed."
      source: {repository: elastic/cloud-on-k8s, commit: 7b93383d8ec1569ba99bdf9e59ad70a813fe99f8, path: pkg/controller/common/unmanaged.go}

- project: EMQX operator
  facts:
    - fact: copies-annotations
      kinds: ["emqxbrokers.apps.emqx.io", "emqxenterprises.apps.emqx.io"]
      note: "Its v1beta4 webhook copies annotations into spec.template, and so to the pods, and into spec.persistent, which its validator lets nobody change. A stamped broker with storage then refuses every update."
      source: {repository: emqx/emqx-operator, commit: 2ca6a10d73e14bdaada8ee95603ddeddf114302d, path: apis/apps/v1beta4/emqxbroker_webhook.go}

- project: Envoy Gateway
  facts:
    - fact: keeps-annotations
      kinds: ["backends.gateway.envoyproxy.io", "backendtrafficpolicies.gateway.envoyproxy.io", "clienttrafficpolicies.gateway.envoyproxy.io",
        "envoyextensionpolicies.gateway.envoyproxy.io", "envoypatchpolicies.gateway.envoyproxy.io", "envoyproxies.gateway.envoyproxy.io",
        "httproutefilters.gateway.envoyproxy.io", "securitypolicies.gateway.envoyproxy.io"]
      note: Proxy pods get annotations from an EnvoyProxy's spec and a Gateway's spec.infrastructure, and none of either object's own.
      source: {repository: envoyproxy/gateway, commit: d32f28294245e454d20f81d323d626a90e660c1e, path: internal/infrastructure/kubernetes/proxy/resource_provider.go}

- project: External Secrets
  facts:
    - fact: accepts-unknown-fields
      kinds: ["externalsecrets.external-secrets.io"]
      note: Its webhook uses controller-runtime's lenient decoder.
      source: {repository: external-secrets/external-secrets, commit: cc5bfbc2234ace9cb0caff4ea89c435cf517b27b, path: apis/externalsecrets/v1/externalsecret_webhook.go}
    - fact: accepts-unknown-fields
      kinds: ["secretstores.external-secrets.io", "clustersecretstores.external-secrets.io"]
      note: Their webhooks use controller-runtime's lenient decoder.
      source: {repository: external-secrets/external-secrets, commit: cc5bfbc2234ace9cb0caff4ea89c435cf517b27b, path: apis/externalsecrets/v1/secretstore_webhook.go}
    - fact: keeps-annotations
      kinds: ["acraccesstokens.generators.external-secrets.io", "beyondtrustworkloadcredentialsdynamicsecrets.generators.external-secrets.io",
        "cloudsmithaccesstokens.generators.external-secrets.io", "clusterexternalsecrets.external-secrets.io",
        "clustergenerators.generators.external-secrets.io", "clusterpushsecrets.external-secrets.io", "clustersecretstores.external-secrets.io",
        "ecrauthorizationtokens.generators.external-secrets.io", "fakes.generators.external-secrets.io", "gcraccesstokens.generators.external-secrets.io",
        "generatorstates.generators.external-secrets.io", "githubaccesstokens.generators.external-secrets.io",
        "gitlabdeploytokens.generators.external-secrets.io", "grafanas.generators.external-secrets.io", "mfas.generators.external-secrets.io",
        "passwords.generators.external-secrets.io", "quayaccesstokens.generators.external-secrets.io", "secretstores.external-secrets.io",
        "sshkeys.generators.external-secrets.io", "stssessiontokens.generators.external-secrets.io", "uuids.generators.external-secrets.io",
        "vaultdynamicsecrets.generators.external-secrets.io", "webhooks.generators.external-secrets.io"]
      note: It makes no pods, and what the cluster-wide kinds create takes its annotations from their spec.
      source: {repository: external-secrets/external-secrets, commit: cc5bfbc2234ace9cb0caff4ea89c435cf517b27b, path: pkg/controllers/clusterexternalsecret/clusterexternalsecret_controller.go}
    - fact: destructive-generation
      kinds: ["externalsecrets.external-secrets.io"]
      note: A new generation forces a refresh unless refreshing is off, and a password generator then makes a new password.
      source: {repository: external-secrets/external-secrets, commit: cc5bfbc2234ace9cb0caff4ea89c435cf517b27b, path: pkg/controllers/externalsecret/externalsecret_controller.go}
    - fact: destructive-generation
      kinds: ["pushsecrets.external-secrets.io"]
      note: A new generation forces a push even with a zero interval, and a generator then makes a new value.
      source: {repository: external-secrets/external-secrets, commit: cc5bfbc2234ace9cb0caff4ea89c435cf517b27b, path: pkg/controllers/pushsecret/pushsecret_controller.go}
    - fact: destructive-annotations
      kinds: ["externalsecrets.external-secrets.io", "pushsecrets.external-secrets.io"]
      note: The version that it compares to decide on a refresh or a push hashes all annotations, so with a generator each new ID would make a new password.
      source: {repository: external-secrets/external-secrets, commit: cc5bfbc2234ace9cb0caff4ea89c435cf517b27b, path: pkg/controllers/util/util.go}

- project: Flagger
  facts:
    - fact: keeps-annotations
      kinds: ["canaries.flagger.app"]
      note: "The primary's pod template takes its annotations from the target's pod template."
      source: {repository: fluxcd/flagger, commit: 15bd6ad555e6c935da55f0ab95977be74c149bd6, path: pkg/canary/deployment_controller.go}
    - fact: compares-annotations
      users: ["system:serviceaccount:*:flagger", "system:serviceaccount:*:*-flagger"]
      note: "It rewrites a VirtualService whose annotations differ from its own, which resets the weights, and sets no owner on one that already existed or is in another cluster."
      source: {repository: fluxcd/flagger, commit: 15bd6ad555e6c935da55f0ab95977be74c149bd6, path: pkg/router/istio.go}
    - fact: says-ready-its-own-way
      kinds: ["canaries.flagger.app"]
      profile: {failed: "status.?phase.orValue('') == 'Failed'"}
      note: It does not try a failed analysis again.
      source: {repository: fluxcd/flagger, commit: 15bd6ad555e6c935da55f0ab95977be74c149bd6, path: pkg/controller/scheduler.go}
    - fact: reads-inputs
      kinds: ["canaries.flagger.app"]
      inputs:
        - {ref: spec.targetRef, group: apps, kinds: [Deployment, DaemonSet], by: time, interval: spec.analysis.interval, defaultInterval: 1m}
        - {keys: status.trackedConfigs, kinds: [ConfigMap, Secret], by: time, interval: spec.analysis.interval, defaultInterval: 1m}
      note: It looks at its target, and at the configuration that the target mounts, once in each interval.
      source: {repository: fluxcd/flagger, commit: 15bd6ad555e6c935da55f0ab95977be74c149bd6, path: pkg/controller/scheduler.go}

- project: Flink Kubernetes operator
  facts:
    - fact: refuses-unknown-fields
      kinds: ["flinkdeployments.flink.apache.org", "flinksessionjobs.flink.apache.org", "flinkstatesnapshots.flink.apache.org"]
      note: "Its webhook converts each object with a default Jackson mapper, so an unknown top-level field fails the call and with it the write."
      source: {repository: apache/flink-kubernetes-operator, commit: 6e9caeb48118934f4311534725196c52159eaa21, path: flink-kubernetes-webhook/src/main/java/org/apache/flink/kubernetes/operator/admission/FlinkValidator.java}
    - fact: keeps-annotations
      kinds: ["flinkbluegreendeployments.flink.apache.org", "flinkdeployments.flink.apache.org", "flinksessionjobs.flink.apache.org", "flinkstatesnapshots.flink.apache.org"]
      note: "Pod annotations come from the spec and Flink's configuration, plus the generation at which the cluster was last deployed."
      source: {repository: apache/flink-kubernetes-operator, commit: 6e9caeb48118934f4311534725196c52159eaa21, path: flink-kubernetes-operator/src/main/java/org/apache/flink/kubernetes/operator/config/FlinkConfigManager.java}
    - fact: says-ready-its-own-way
      kinds: ["flinkdeployments.flink.apache.org", "flinksessionjobs.flink.apache.org"]
      profile:
        ready: >-
          status.?error.orValue('') != '' ? optional.of(false) :
          spec.?job.?state.orValue('') == 'suspended' ?
          optional.of(status.?lifecycleState.or(status.?jobStatus.?state).orValue('') == 'SUSPENDED') :
          kind == 'FlinkSessionJob' ? optional.of(status.?lifecycleState.orValue('') == 'STABLE' &&
          status.?jobStatus.?state.orValue('') in ['RUNNING', 'FINISHED']) : optional.none()
      note: "A suspended job has no job manager, and a session job is meant to keep running."
      source: {repository: apache/flink-kubernetes-operator, commit: 0fa78d350bd4a6cf2ea5e5bca0880092104355d8, path: flink-kubernetes-operator-api/src/main/java/org/apache/flink/kubernetes/operator/api/status/CommonStatus.java}

- project: Flux
  facts:
    - fact: keeps-annotations
      kinds: ["buckets.source.toolkit.fluxcd.io", "externalartifacts.source.toolkit.fluxcd.io", "gitrepositories.source.toolkit.fluxcd.io",
        "helmcharts.source.toolkit.fluxcd.io", "helmrepositories.source.toolkit.fluxcd.io", "ocirepositories.source.toolkit.fluxcd.io"]
      note: It stores artifacts and makes no pods.
      source: {repository: fluxcd/source-controller, commit: 39b711b111fa906c3db0a424e252a5d12e48646d, path: main.go}
    - fact: keeps-annotations
      kinds: ["kustomizations.kustomize.toolkit.fluxcd.io"]
      note: What it applies gets annotations from spec.commonMetadata, and none of the Kustomization's own.
      source: {repository: fluxcd/kustomize-controller, commit: 186fb3b29138ce82ff61ba1a9370b96a3dd598fe, path: internal/controller/kustomization_controller.go}
    - fact: keeps-annotations
      kinds: ["helmreleases.helm.toolkit.fluxcd.io"]
      note: What it installs gets annotations from spec.commonMetadata, and none of the HelmRelease's own.
      source: {repository: fluxcd/helm-controller, commit: 0f61a8607a62be64638f2f912d9487e653960a6e, path: internal/postrender/common_renderer.go}
    - fact: applies-objects
      kinds: ["kustomizations.kustomize.toolkit.fluxcd.io"]
      applier:
        kind: Kustomization
        format: kustomization
        nameKey: kustomize.toolkit.fluxcd.io/name
        namespaceKey: kustomize.toolkit.fluxcd.io/namespace
        frozenBy: {kustomize.toolkit.fluxcd.io/ssa: [IfNotPresent, Ignore], kustomize.toolkit.fluxcd.io/reconcile: [disabled]}
        mayOmit: ["*"]
      note: status.inventory has what it last applied. It is Ready without a look at their health, unless its spec asks for one.
      source: {repository: fluxcd/kustomize-controller, commit: 186fb3b29138ce82ff61ba1a9370b96a3dd598fe, path: internal/controller/kustomization_controller.go}
    - fact: applies-objects
      kinds: ["helmreleases.helm.toolkit.fluxcd.io"]
      applier:
        kind: HelmRelease
        format: helmrelease
        nameKey: helm.toolkit.fluxcd.io/name
        namespaceKey: helm.toolkit.fluxcd.io/namespace
        mayOmit: [CustomResourceDefinition]
      note: In newer versions, status.inventory has the Helm release's objects without its hooks.
      source: {repository: fluxcd/helm-controller, commit: 0f61a8607a62be64638f2f912d9487e653960a6e, path: internal/inventory/inventory.go}
    - fact: plain-data
      kinds: ["helmrepositories.source.toolkit.fluxcd.io"]
      profile: {ignore: "spec.?type.orValue('') == 'oci'"}
      note: "A HelmRepository of type oci is a static object, which is not reconciled."
      source: {repository: fluxcd/source-controller, commit: 39b711b111fa906c3db0a424e252a5d12e48646d, path: internal/controller/helmrepository_controller.go}
    - fact: reads-inputs
      kinds: ["kustomizations.kustomize.toolkit.fluxcd.io"]
      inputs:
        - {ref: spec.sourceRef, group: source.toolkit.fluxcd.io, kinds: [GitRepository, OCIRepository, Bucket, ExternalArtifact], by: revision}
        - &fluxValues
          ref: spec.postBuild.substituteFrom
          kinds: [ConfigMap, Secret]
          by: time
          interval: spec.interval
          watchedBy: {reconcile.fluxcd.io/watch: [Enabled]}
          hint: "flux reconcile makes it look now, and the label reconcile.fluxcd.io/watch=Enabled on the ConfigMap at each change"
      note: It follows its source at once, and its variables at its next run.
      source: {repository: fluxcd/kustomize-controller, commit: 186fb3b29138ce82ff61ba1a9370b96a3dd598fe, path: internal/controller/kustomization_indexers.go}
    - fact: reads-inputs
      kinds: ["helmreleases.helm.toolkit.fluxcd.io"]
      inputs:
        - {ref: spec.chartRef, group: source.toolkit.fluxcd.io, kinds: [OCIRepository, HelmChart, ExternalArtifact], by: revision}
        - {ref: status.helmChart, group: source.toolkit.fluxcd.io, kinds: [HelmChart], by: revision}
        - {<<: *fluxValues, ref: spec.valuesFrom}
      note: It follows its chart at once, and its values at its next run.
      source: {repository: fluxcd/helm-controller, commit: 0f61a8607a62be64638f2f912d9487e653960a6e, path: internal/controller/helmrelease_controller.go}
    - fact: reads-inputs
      kinds: ["helmcharts.source.toolkit.fluxcd.io"]
      inputs:
        - {ref: spec.sourceRef, group: source.toolkit.fluxcd.io, kinds: [GitRepository, Bucket], by: revision, taken: status.observedSourceArtifactRevision}
      note: It records the revision of its source before it builds the chart.
      source: {repository: fluxcd/source-controller, commit: 39b711b111fa906c3db0a424e252a5d12e48646d, path: internal/controller/helmchart_controller.go}
    - fact: reads-inputs
      kinds: ["externalartifacts.source.toolkit.fluxcd.io"]
      inputs:
        - {ref: spec.sourceRef, group: source.extensions.fluxcd.io, kinds: [ArtifactGenerator], by: readiness}
      note: An ArtifactGenerator writes its artifacts before it is Ready. Their revision changes only with their content.
      source: {repository: fluxcd/source-watcher, commit: 825fa15baf96858578d8dd0ed3c75ff7a75f01ce, path: internal/controller/artifactgenerator_controller.go}
    - fact: reads-inputs
      kinds: ["artifactgenerators.source.extensions.fluxcd.io"]
      inputs:
        - ref: spec.sources
          group: source.toolkit.fluxcd.io
          kinds: [GitRepository, OCIRepository, Bucket, HelmChart, ExternalArtifact]
          by: digest
          taken: status.observedSourcesDigest
      note: Its status has one digest over the artifacts that it last built from.
      source: {repository: fluxcd/source-watcher, commit: 825fa15baf96858578d8dd0ed3c75ff7a75f01ce, path: api/v1beta1/observed_source.go}

- project: GalleyBytes terraform-operator
  facts:
    - fact: destructive-generation
      kinds: ["terraforms.tf.galleybytes.com"]
      note: "Each generation starts a whole Terraform run. With keepLatestPodsOnly it also deletes the pods, ConfigMaps and Secrets of the last one."
      source: {repository: GalleyBytes/terraform-operator, commit: 8da1a61137a9cafba8a499654e63572fa0db899c, path: pkg/controllers/terraform_controller.go}
    - fact: destructive-generation
      kinds: ["terraforms.tf.isaaguilar.com"]
      note: "It did the same under its earlier API group."
      source: {repository: GalleyBytes/terraform-operator, commit: 9573c07fcd09869fcf860894c612e77731759756, path: pkg/controllers/terraform_controller.go}

- project: Gatekeeper
  facts:
    - fact: refuses-unknown-fields
      kinds: ["*.constraints.gatekeeper.sh"]
      note: "validation.gatekeeper.sh, whose rule is for every group, has its constraint library look for unknown fields in a constraint, and answers 422."
      source: {repository: open-policy-agent/frameworks, commit: e1eaa1bf6d62ff831975a57a34a161cbc49a7e9c, path: constraint/pkg/client/crds/validate.go}
    - fact: accepts-unknown-fields
      kinds: ["constrainttemplates.templates.gatekeeper.sh", "*.mutations.gatekeeper.sh", "configs.config.gatekeeper.sh", "expansiontemplate.expansion.gatekeeper.sh", "providers.externaldata.gatekeeper.sh", "syncsets.syncset.gatekeeper.sh", "connections.connection.gatekeeper.sh"]
      webhooks: ["validation.gatekeeper.sh", "mutation.gatekeeper.sh"]
      note: "Its webhooks decode these kinds and other projects' kinds leniently, so only a policy can refuse a field on them."
      source: {repository: open-policy-agent/gatekeeper, commit: dd8507eb97f5ca24dbee34c95d8e6ffa053cb8a0, path: pkg/webhook/policy.go}
    - fact: keeps-annotations
      kinds: ["assign.mutations.gatekeeper.sh", "assignimage.mutations.gatekeeper.sh", "assignmetadata.mutations.gatekeeper.sh", "configs.config.gatekeeper.sh",
        "connections.connection.gatekeeper.sh", "constrainttemplates.templates.gatekeeper.sh", "expansiontemplate.expansion.gatekeeper.sh",
        "modifyset.mutations.gatekeeper.sh", "providers.externaldata.gatekeeper.sh", "syncsets.syncset.gatekeeper.sh", "*.constraints.gatekeeper.sh"]
      note: "Its controllers make no pods. Each ConstraintTemplate adds a kind to the group of constraints."
      source: {repository: open-policy-agent/gatekeeper, commit: dd8507eb97f5ca24dbee34c95d8e6ffa053cb8a0, path: main.go}
    - fact: plain-data
      kinds: ["*podstatuses.status.gatekeeper.sh"]
      profile: {ignore: "true"}
      note: "Each is one pod's report on another object, and holds that object's generation."
      source: {repository: open-policy-agent/gatekeeper, commit: dd8507eb97f5ca24dbee34c95d8e6ffa053cb8a0, path: pkg/controller/constraint/constraint_controller.go}

- project: Gloo Edge
  facts:
    - fact: says-ready-its-own-way
      kinds: ["gateways.gateway.solo.io", "httpgateways.gateway.solo.io", "routeoptions.gateway.solo.io",
        "routetables.gateway.solo.io", "tcpgateways.gateway.solo.io", "virtualhostoptions.gateway.solo.io",
        "virtualservices.gateway.solo.io", "proxies.gloo.solo.io", "settings.gloo.solo.io",
        "upstreamgroups.gloo.solo.io", "upstreams.gloo.solo.io"]
      profile:
        ready: >-
          status.?state.optMap(state, state in [1, 'Accepted'])
      note: "Its state may be a number, and 1 is Accepted."
      source: {repository: solo-io/solo-kit, commit: 12d3b74804078e86d32468119684229ad93098de, path: api/v1/status.proto}

- project: Google Kubernetes Engine
  facts:
    - fact: platform-crds
      groups: ["*.gke.io"]
      note: GKE installs these CRDs for its own networking and add-ons.
      source: {repository: GoogleCloudPlatform/gke-networking-api, commit: 34c617f213240483385491398d7904e20d0b6adc, path: config/crds/networking.gke.io_networkinterfaces.yaml}
    - fact: platform-crds
      groups: ["cloud.google.com"]
      note: GKE's load balancer controller installs BackendConfig in this group.
      source: {repository: kubernetes/ingress-gce, commit: acbcf5d66dd9d31297a2a52a2d7d83d4c1a94539, path: pkg/apis/backendconfig/register.go}
    - fact: platform-objects
      groups: ["networking.gke.io"]
      note: A NetworkInterface describes a pod's attachment to a further network.
      source: {repository: GoogleCloudPlatform/gke-networking-api, commit: 34c617f213240483385491398d7904e20d0b6adc, path: config/crds/networking.gke.io_networkinterfaces.yaml}

- project: Grafana operator
  facts:
    - fact: keeps-annotations
      kinds: ["grafanaalertrulegroups.grafana.integreatly.org", "grafanacontactpoints.grafana.integreatly.org", "grafanadashboards.grafana.integreatly.org",
        "grafanadatasources.grafana.integreatly.org", "grafanafolders.grafana.integreatly.org", "grafanalibrarypanels.grafana.integreatly.org",
        "grafanamanifests.grafana.integreatly.org", "grafanamutetimings.grafana.integreatly.org", "grafananotificationpolicies.grafana.integreatly.org",
        "grafananotificationpolicyroutes.grafana.integreatly.org", "grafananotificationtemplates.grafana.integreatly.org", "grafanas.grafana.integreatly.org",
        "grafanaserviceaccounts.grafana.integreatly.org"]
      note: "The pod template gets only the spec's overrides and a checksum of the Secrets and ConfigMaps that it uses."
      source: {repository: grafana/grafana-operator, commit: 60d3ebd2b21a7736970cac8964aa71f7a4ac2ecc, path: controllers/reconcilers/grafana/deployment_reconciler.go}

- project: Humio operator
  facts:
    - fact: names-generation-elsewhere
      kinds: ["humioclusters.core.humio.com"]
      profile: {observed: "status.?observedGeneration"}
      note: "It writes the generation as a string."
      source: {repository: humio/humio-operator, commit: 8e81f0e1b0386780f81d5a8460f7631eaa4d4f69, path: internal/controller/humiocluster_status.go}

- project: Hyperspike Valkey operator
  facts:
    - fact: copies-annotations
      kinds: ["valkeys.hyperspike.io"]
      note: "The StatefulSet's pod template has exactly the object's annotations."
      source: {repository: hyperspike/valkey-operator, commit: 78116be6dade86aac1e7a6fbfc3eabc735d05af5, path: internal/controller/valkey_controller.go}

- project: Istio
  facts:
    - fact: refuses-unknown-fields
      kinds: ["*.networking.istio.io", "*.security.istio.io", "*.telemetry.istio.io", "*.extensions.istio.io"]
      note: "Its webhook denies any top-level field but apiVersion, kind, metadata, spec and status."
      source: {repository: istio/istio, commit: 86c9f01fd735fb01d8192f5bcaf0d424afb7f14c, path: pkg/webhooks/validation/server/server.go}
    - fact: keeps-annotations
      kinds: ["authorizationpolicies.security.istio.io", "destinationrules.networking.istio.io", "envoyfilters.networking.istio.io", "gateways.networking.istio.io",
        "peerauthentications.security.istio.io", "proxyconfigs.networking.istio.io", "requestauthentications.security.istio.io",
        "serviceentries.networking.istio.io", "sidecars.networking.istio.io", "telemetries.telemetry.istio.io", "trafficextensions.extensions.istio.io",
        "virtualservices.networking.istio.io", "wasmplugins.extensions.istio.io", "workloadentries.networking.istio.io", "workloadgroups.networking.istio.io"]
      note: "It makes Deployments for Gateway API gateways, and none for these kinds."
      source: {repository: istio/istio, commit: 86c9f01fd735fb01d8192f5bcaf0d424afb7f14c, path: pilot/pkg/config/kube/gatewaycommon/deploymentcontroller.go}
    - fact: copies-annotations
      kinds: ["gateways.gateway.networking.k8s.io"]
      note: "A Gateway's annotations go into the pod template of its proxy or waypoint, unless spec.infrastructure.annotations is set."
      source: {repository: istio/istio, commit: 86c9f01fd735fb01d8192f5bcaf0d424afb7f14c, path: pilot/pkg/config/kube/gatewaycommon/deploymentcontroller.go}
    - fact: plain-data
      kinds: ["*.networking.istio.io", "*.security.istio.io", "*.telemetry.istio.io", "*.extensions.istio.io"]
      profile: {ignore: "!has(status.observedGeneration)"}
      note: "The analysis that writes a status to these kinds is off by default."
      source: {repository: istio/istio, commit: 86c9f01fd735fb01d8192f5bcaf0d424afb7f14c, path: pilot/pkg/features/experimental.go}

- project: Jaeger operator
  facts:
    - fact: accepts-unknown-fields
      kinds: ["jaegers.jaegertracing.io"]
      note: "Its webhooks use controller-runtime's typed decoding, which ignores unknown fields."
      source: {repository: jaegertracing/jaeger-operator, commit: 87d8ae049d910a65015a14c409dbdd1a8e561099, path: apis/v1/jaeger_webhook.go}
    - fact: keeps-annotations
      kinds: ["jaegers.jaegertracing.io"]
      note: "Pod templates get the annotations given in the spec and the operator's defaults."
      source: {repository: jaegertracing/jaeger-operator, commit: 87d8ae049d910a65015a14c409dbdd1a8e561099, path: pkg/deployment/all_in_one.go}

- project: Karmada
  facts:
    - fact: names-generation-elsewhere
      kinds: ["resourcebindings.work.karmada.io", "clusterresourcebindings.work.karmada.io"]
      profile: {observed: "status.?schedulerObservedGeneration"}
      note: "The scheduler sets a field of its own once it has scheduled a generation."
      source: {repository: karmada-io/karmada, commit: f8fdd02df3760fd9521624f284877fa84e7be6ef, path: pkg/scheduler/scheduler.go}

- project: Karpenter
  facts:
    - fact: keeps-annotations
      kinds: ["nodepools.karpenter.sh"]
      note: Drift is judged by a hash of spec.template, so neither a NodePool's own annotations nor its generation replace nodes.
      source: {repository: kubernetes-sigs/karpenter, commit: 2266468104f36373ed002241afaee2d3bbc26078, path: pkg/apis/v1/nodepool.go}
    - fact: keeps-annotations
      kinds: ["ec2nodeclasses.karpenter.k8s.aws"]
      note: The drift hash leaves out metadata, so neither an annotation nor a new generation replaces nodes.
      source: {repository: aws/karpenter-provider-aws, commit: 1d927085dd81a9df9301e613f371dac5b4d16bfe, path: pkg/apis/v1/ec2nodeclass.go}
    - fact: platform-crds
      groups: ["karpenter.sh"]
      note: It needs NodePools and NodeClaims to start the nodes that pods run on.
      source: {repository: kubernetes-sigs/karpenter, commit: 2266468104f36373ed002241afaee2d3bbc26078, path: pkg/apis/crds/karpenter.sh_nodepools.yaml}
    - fact: platform-crds
      groups: ["karpenter.k8s.aws"]
      note: It needs an EC2NodeClass to start nodes on AWS.
      source: {repository: aws/karpenter-provider-aws, commit: 1d927085dd81a9df9301e613f371dac5b4d16bfe, path: pkg/apis/crds/karpenter.k8s.aws_ec2nodeclasses.yaml}
    - fact: platform-crds
      groups: ["karpenter.azure.com"]
      note: It needs an AKSNodeClass to start nodes on Azure.
      source: {repository: Azure/karpenter-provider-azure, commit: 352646f599290c3a6d2f9710fb535a7b288f88ed, path: pkg/apis/crds/karpenter.azure.com_aksnodeclasses.yaml}

- project: KEDA
  facts:
    - fact: accepts-unknown-fields
      kinds: ["scaledobjects.keda.sh", "scaledjobs.keda.sh", "triggerauthentications.keda.sh", "clustertriggerauthentications.keda.sh", "cloudeventsources.eventing.keda.sh", "clustercloudeventsources.eventing.keda.sh"]
      note: "Its webhooks are built with controller-runtime, which decodes leniently."
      source: {repository: kedacore/keda, commit: 8b4f083ca8c8c2baf8477e322bd4d16ac4dfa09a, path: config/webhooks/validation_webhooks.yaml}
    - fact: destructive-generation
      kinds: ["scaledjobs.keda.sh"]
      note: "It deletes the Jobs of every other generation, running ones too, unless the rollout strategy is gradual."
      source: {repository: kedacore/keda, commit: 8b4f083ca8c8c2baf8477e322bd4d16ac4dfa09a, path: controllers/keda/scaledjob_controller.go}
    - fact: keeps-annotations
      kinds: ["scaledjobs.keda.sh"]
      note: "A ScaledJob's annotations go on each new Job, and not into its pod template."
      source: {repository: kedacore/keda, commit: 8b4f083ca8c8c2baf8477e322bd4d16ac4dfa09a, path: pkg/scaling/executor/scale_jobs.go}
    - fact: keeps-annotations
      kinds: ["scaledobjects.keda.sh"]
      note: "A ScaledObject's annotations go on its autoscaler, and it makes no pods."
      source: {repository: kedacore/keda, commit: 8b4f083ca8c8c2baf8477e322bd4d16ac4dfa09a, path: controllers/keda/hpa.go}
    - fact: pauses-by-annotation
      kinds: ["*"]
      pause: {annotation: autoscaling.keda.sh/paused, values: ["true", "True", "TRUE", "t", "T", "1"]}
      note: "It pauses scaling."
      source: {repository: kedacore/keda, commit: 8b4f083ca8c8c2baf8477e322bd4d16ac4dfa09a, path: apis/keda/v1alpha1/scaledjob_types.go}
    - fact: pauses-by-annotation
      kinds: ["*"]
      pause: {annotation: autoscaling.keda.sh/paused-replicas}
      note: "It pauses a ScaledObject at this number of replicas."
      source: {repository: kedacore/keda, commit: 8b4f083ca8c8c2baf8477e322bd4d16ac4dfa09a, path: apis/keda/v1alpha1/scaledobject_types.go}

- project: Keycloak operator
  facts:
    - fact: keeps-annotations
      kinds: ["keycloaks.k8s.keycloak.org"]
      note: "The pod template starts from the one in the spec and takes none of the object's annotations."
      source: {repository: keycloak/keycloak, commit: 2dccc0bf371b5c11f50b59a022bd310b4f228550, path: operator/src/main/java/org/keycloak/operator/controllers/KeycloakDeploymentDependentResource.java}

- project: Knative Eventing
  facts:
    - fact: refuses-unknown-fields
      kinds: ["*.knative.dev"]
      note: "Both of its webhooks turn on the strict decoding of knative/pkg, which fails on an unknown field outside metadata."
      source: {repository: knative/eventing, commit: 8cf4c4b673034020f5ecab731fb6a2a7f9350244, path: cmd/webhook/main.go}
    - fact: refuses-unknown-fields
      kinds: ["inmemorychannels.messaging.knative.dev"]
      note: "The in-memory channel has webhooks of its own, which also decode strictly."
      source: {repository: knative/eventing, commit: 8cf4c4b673034020f5ecab731fb6a2a7f9350244, path: cmd/in_memory/channel_controller/main.go}
    - fact: keeps-annotations
      kinds: ["containersources.sources.knative.dev"]
      note: "The Deployment's pod template comes from spec.template."
      source: {repository: knative/eventing, commit: 8cf4c4b673034020f5ecab731fb6a2a7f9350244, path: pkg/reconciler/containersource/resources/deployment.go}
    - fact: keeps-annotations
      kinds: ["apiserversources.sources.knative.dev"]
      note: "The adapter's pod template has a fixed list of annotations."
      source: {repository: knative/eventing, commit: 8cf4c4b673034020f5ecab731fb6a2a7f9350244, path: pkg/reconciler/apiserversource/resources/receive_adapter.go}
    - fact: keeps-annotations
      kinds: ["eventtransforms.eventing.knative.dev"]
      note: "The pod template's annotations hold only a hash of the expression and a certificate revision."
      source: {repository: knative/eventing, commit: 8cf4c4b673034020f5ecab731fb6a2a7f9350244, path: pkg/reconciler/eventtransform/resources_jsonata.go}
    - fact: keeps-annotations
      kinds: ["jobsinks.sinks.knative.dev"]
      note: "Each Job is built from spec.job."
      source: {repository: knative/eventing, commit: 8cf4c4b673034020f5ecab731fb6a2a7f9350244, path: cmd/jobsink/main.go}

- project: Knative Serving
  facts:
    - fact: refuses-unknown-fields
      kinds: ["*.serving.knative.dev", "*.internal.knative.dev"]
      note: "It denies nothing, but its defaulting webhook removes any unknown field."
      source: {repository: knative/serving, commit: 98e5ef90aa7033797aa0a61ef97f3ff7e49a3944, path: cmd/webhook/main.go}
    - fact: destructive-generation
      kinds: ["configurations.serving.knative.dev"]
      note: "Each generation of a Configuration gets a new Revision, with new pods, unless the template names its Revision."
      source: {repository: knative/serving, commit: 98e5ef90aa7033797aa0a61ef97f3ff7e49a3944, path: pkg/reconciler/configuration/resources/revision.go}
    - fact: keeps-annotations
      kinds: ["services.serving.knative.dev", "configurations.serving.knative.dev"]
      note: "A Revision takes the annotations of spec.template, and only two Knative keys from its Configuration."
      source: {repository: knative/serving, commit: 98e5ef90aa7033797aa0a61ef97f3ff7e49a3944, path: pkg/reconciler/configuration/resources/revision.go}
    - fact: copies-annotations
      kinds: ["revisions.serving.knative.dev"]
      note: "A Revision, which a Configuration normally owns, passes its annotations to its Deployment's pod template."
      source: {repository: knative/serving, commit: 98e5ef90aa7033797aa0a61ef97f3ff7e49a3944, path: pkg/reconciler/revision/resources/meta.go}
    - fact: leaves-behind
      kinds: ["revisions.serving.knative.dev"]
      marks: {serving.knative.dev/routingState: [reserve]}
      note: A Revision that no Route names any more is kept in reserve, ready or not.
      source: {repository: knative/serving, commit: 98e5ef90aa7033797aa0a61ef97f3ff7e49a3944, path: pkg/reconciler/labeler/accessors.go}

- project: KServe
  facts:
    - fact: accepts-unknown-fields
      kinds: ["inferenceservices.serving.kserve.io", "inferencegraphs.serving.kserve.io", "trainedmodels.serving.kserve.io", "servingruntimes.serving.kserve.io", "clusterservingruntimes.serving.kserve.io"]
      note: "Its webhooks use controller-runtime's decoder, which is lenient."
      source: {repository: kserve/kserve, commit: aaac4e294dae2c7b1aa1886447793f3aa1c30912, path: cmd/manager/main.go}
    - fact: accepts-unknown-fields
      kinds: ["llminferenceservices.serving.kserve.io", "llminferenceserviceconfigs.serving.kserve.io"]
      note: "These webhooks are built with controller-runtime, which decodes leniently."
      source: {repository: kserve/kserve, commit: aaac4e294dae2c7b1aa1886447793f3aa1c30912, path: cmd/llmisvc/main.go}
    - fact: copies-annotations
      kinds: ["inferenceservices.serving.kserve.io"]
      note: "A service's annotations, less a deny list, go into the pod templates of its components."
      source: {repository: kserve/kserve, commit: aaac4e294dae2c7b1aa1886447793f3aa1c30912, path: pkg/controller/v1beta1/inferenceservice/components/predictor.go}
    - fact: copies-annotations
      kinds: ["inferencegraphs.serving.kserve.io"]
      note: "A graph's annotations go into its router's pod template."
      source: {repository: kserve/kserve, commit: aaac4e294dae2c7b1aa1886447793f3aa1c30912, path: pkg/controller/v1alpha1/inferencegraph/raw_ig.go}
    - fact: destructive-generation
      kinds: ["inferenceservices.serving.kserve.io"]
      note: "A multi-node service has its generation in its pods' labels and environment, so a new one replaces them."
      source: {repository: kserve/kserve, commit: aaac4e294dae2c7b1aa1886447793f3aa1c30912, path: pkg/controller/v1beta1/inferenceservice/components/predictor.go}
    - fact: keeps-annotations
      kinds: ["llminferenceservices.serving.kserve.io"]
      note: "Only annotations with one of a few listed prefixes reach the pod template."
      source: {repository: kserve/kserve, commit: aaac4e294dae2c7b1aa1886447793f3aa1c30912, path: pkg/controller/v1alpha2/llmisvc/workload_single_node.go}
    - fact: keeps-annotations
      kinds: ["servingruntimes.serving.kserve.io", "clusterservingruntimes.serving.kserve.io"]
      note: "Pods take the annotations in a runtime's spec, and not those in its metadata."
      source: {repository: kserve/kserve, commit: aaac4e294dae2c7b1aa1886447793f3aa1c30912, path: pkg/controller/v1beta1/inferenceservice/components/predictor.go}

- project: Kube-OVN
  facts:
    - fact: platform-crds
      groups: ["kubeovn.io"]
      note: It provides the pod network.
      source: {repository: kubeovn/kube-ovn, commit: 1533681d7a6b3dbdd7e8870fa70f0dc6aa49a82a, path: charts/kube-ovn-v2/crds/kube-ovn-crd.yaml}
    - fact: platform-objects
      groups: ["kubeovn.io"]
      note: Each pod's address is recorded in an IP object.
      source: {repository: kubeovn/kube-ovn, commit: 1533681d7a6b3dbdd7e8870fa70f0dc6aa49a82a, path: charts/kube-ovn-v2/crds/kube-ovn-crd.yaml}

- project: Kubeflow Spark operator
  facts:
    - fact: accepts-unknown-fields
      kinds: ["scheduledsparkapplications.sparkoperator.k8s.io", "sparkapplications.sparkoperator.k8s.io", "sparkconnects.sparkoperator.k8s.io"]
      note: "Its webhooks use controller-runtime's typed decoding, which ignores unknown fields."
      source: {repository: kubeflow/spark-operator, commit: 38082f3318e9d33f3e4a940c7cf165df6e40b422, path: cmd/operator/webhook/start.go}
    - fact: keeps-annotations
      kinds: ["scheduledsparkapplications.sparkoperator.k8s.io", "sparkapplications.sparkoperator.k8s.io", "sparkconnects.sparkoperator.k8s.io"]
      note: "Driver and executor pods take their annotations from the spec."
      source: {repository: kubeflow/spark-operator, commit: 38082f3318e9d33f3e4a940c7cf165df6e40b422, path: internal/controller/sparkapplication/submission.go}

- project: Kubegres
  facts:
    - fact: copies-annotations
      kinds: ["kubegres.kubegres.reactive-tech.io"]
      note: "All annotations but kubectl's go into the pod template of each StatefulSet and backup CronJob that it builds."
      source: {repository: reactive-tech/kubegres, commit: 4d08d616066b9e39b010da688e492317e369cc2c, path: internal/controller/spec/template/ResourcesCreatorFromTemplate.go}

- project: KubeRay
  facts:
    - fact: accepts-unknown-fields
      kinds: ["rayclusters.ray.io", "rayjobs.ray.io", "rayservices.ray.io"]
      note: "Its optional webhooks use controller-runtime's typed decoding, which ignores unknown fields."
      source: {repository: ray-project/kuberay, commit: feeaf72facab4881ba2b179248bb67315634e229, path: ray-operator/pkg/webhooks/v1/raycluster_webhook.go}
    - fact: keeps-annotations
      kinds: ["rayclusters.ray.io", "raycronjobs.ray.io", "rayjobs.ray.io", "rayservices.ray.io"]
      note: "A RayJob or RayService passes its annotations to its RayCluster, but only a few known keys go on to the pods."
      source: {repository: ray-project/kuberay, commit: feeaf72facab4881ba2b179248bb67315634e229, path: ray-operator/controllers/ray/common/pod.go}

- project: Kubernetes
  facts:
    - fact: platform-crds
      groups: ["*.k8s.io"]
      note: Kubernetes' own add-on APIs, such as volume snapshots, install as CRDs with a cluster's drivers.
      source: {repository: kubernetes-csi/external-snapshotter, commit: afb2f0d85e00e40cda621549d56fda11ccd3558b, path: client/config/crd/snapshot.storage.k8s.io_volumesnapshots.yaml}
    - fact: platform-objects
      groups: ["*.storage.k8s.io"]
      note: A pod whose volume comes from a snapshot waits on these objects.
      source: {repository: kubernetes-csi/external-snapshotter, commit: afb2f0d85e00e40cda621549d56fda11ccd3558b, path: client/config/crd/snapshot.storage.k8s.io_volumesnapshots.yaml}

- project: KubeVirt
  facts:
    - fact: refuses-unknown-fields
      kinds: ["virtualmachines.kubevirt.io", "virtualmachineinstances.kubevirt.io", "virtualmachineinstancereplicasets.kubevirt.io", "virtualmachineinstancepresets.kubevirt.io", "virtualmachineinstancemigrations.kubevirt.io", "kubevirts.kubevirt.io", "virtualmachinepools.pool.kubevirt.io", "virtualmachineinstancetypes.instancetype.kubevirt.io", "virtualmachineclusterinstancetypes.instancetype.kubevirt.io", "virtualmachinepreferences.instancetype.kubevirt.io", "virtualmachineclusterpreferences.instancetype.kubevirt.io"]
      note: "Its webhooks check the top-level fields against a fixed list and answer 422 Invalid."
      source: {repository: kubevirt/kubevirt, commit: d923fdb815cd2016ddaebdaaa51db04133576d72, path: pkg/util/webhooks/webhooks.go}
    - fact: accepts-unknown-fields
      kinds: ["virtualmachinesnapshots.snapshot.kubevirt.io"]
      note: "The snapshot webhook decodes plain JSON, with no schema check."
      source: {repository: kubevirt/kubevirt, commit: d923fdb815cd2016ddaebdaaa51db04133576d72, path: pkg/storage/admitters/vmsnapshot.go}
    - fact: accepts-unknown-fields
      kinds: ["virtualmachinerestores.snapshot.kubevirt.io"]
      note: "The restore webhook decodes plain JSON, with no schema check."
      source: {repository: kubevirt/kubevirt, commit: d923fdb815cd2016ddaebdaaa51db04133576d72, path: pkg/storage/admitters/vmrestore.go}
    - fact: accepts-unknown-fields
      kinds: ["virtualmachineexports.export.kubevirt.io"]
      note: "The export webhook decodes plain JSON, with no schema check."
      source: {repository: kubevirt/kubevirt, commit: d923fdb815cd2016ddaebdaaa51db04133576d72, path: pkg/storage/admitters/vmexport.go}
    - fact: accepts-unknown-fields
      kinds: ["migrationpolicies.migrations.kubevirt.io"]
      note: "The migration policy webhook decodes plain JSON, with no schema check."
      source: {repository: kubevirt/kubevirt, commit: d923fdb815cd2016ddaebdaaa51db04133576d72, path: pkg/virt-api/webhooks/validating-webhook/admitters/migrationpolicy-admitter.go}
    - fact: keeps-annotations
      kinds: ["virtualmachines.kubevirt.io"]
      note: "An instance takes its annotations from spec.template, and only one Velero key from the machine itself."
      source: {repository: kubevirt/kubevirt, commit: d923fdb815cd2016ddaebdaaa51db04133576d72, path: pkg/virt-controller/watch/vm/vm.go}
    - fact: keeps-annotations
      kinds: ["virtualmachineinstances.kubevirt.io"]
      note: "Annotations reach the launcher Pod when it is created, and afterwards only listed keys are patched in place."
      source: {repository: kubevirt/kubevirt, commit: d923fdb815cd2016ddaebdaaa51db04133576d72, path: pkg/virt-controller/watch/vmi/lifecycle.go}
    - fact: keeps-annotations
      kinds: ["virtualmachineinstancereplicasets.kubevirt.io"]
      note: "Instances take their metadata from spec.template."
      source: {repository: kubevirt/kubevirt, commit: d923fdb815cd2016ddaebdaaa51db04133576d72, path: pkg/virt-controller/watch/replicaset/replicaset.go}
    - fact: keeps-annotations
      kinds: ["virtualmachinepools.pool.kubevirt.io"]
      note: "Machines take their annotations from the template in the spec."
      source: {repository: kubevirt/kubevirt, commit: d923fdb815cd2016ddaebdaaa51db04133576d72, path: pkg/virt-controller/watch/pool/pool.go}

- project: KubeVirt Containerized Data Importer
  facts:
    - fact: accepts-unknown-fields
      kinds: ["datavolumes.cdi.kubevirt.io"]
      note: "Its webhook decodes plain JSON, with no schema check."
      source: {repository: kubevirt/containerized-data-importer, commit: c07cdb6fbd18976c44f65f1e4c0deae03e33e718, path: pkg/apiserver/webhooks/datavolume-validate.go}
    - fact: accepts-unknown-fields
      kinds: ["dataimportcrons.cdi.kubevirt.io"]
      note: "Its webhook decodes plain JSON, with no schema check."
      source: {repository: kubevirt/containerized-data-importer, commit: c07cdb6fbd18976c44f65f1e4c0deae03e33e718, path: pkg/apiserver/webhooks/dataimportcron-validate.go}
    - fact: accepts-unknown-fields
      kinds: ["volumeimportsources.cdi.kubevirt.io", "volumeuploadsources.cdi.kubevirt.io"]
      note: "Its webhook decodes plain JSON, with no schema check."
      source: {repository: kubevirt/containerized-data-importer, commit: c07cdb6fbd18976c44f65f1e4c0deae03e33e718, path: pkg/apiserver/webhooks/populators-validate.go}
    - fact: accepts-unknown-fields
      kinds: ["objecttransfers.cdi.kubevirt.io"]
      note: "Its webhook decodes plain JSON, with no schema check."
      source: {repository: kubevirt/containerized-data-importer, commit: c07cdb6fbd18976c44f65f1e4c0deae03e33e718, path: pkg/apiserver/webhooks/transfer-validate.go}
    - fact: keeps-annotations
      kinds: ["datavolumes.cdi.kubevirt.io"]
      note: "A DataVolume's annotations go on its claim, and only six listed keys go on to the worker pods."
      source: {repository: kubevirt/containerized-data-importer, commit: c07cdb6fbd18976c44f65f1e4c0deae03e33e718, path: pkg/controller/common/util.go}

- project: Kueue
  facts:
    - fact: accepts-unknown-fields
      kinds: ["clusterqueues.kueue.x-k8s.io", "cohorts.kueue.x-k8s.io", "resourceflavors.kueue.x-k8s.io", "workloads.kueue.x-k8s.io"]
      note: Its webhooks use controller-runtime's lenient decoder.
      source: {repository: kubernetes-sigs/kueue, commit: ff69552e79ad21652c36caa97038382e55625cf7, path: pkg/webhooks/clusterqueue_webhook.go}
    - fact: keeps-annotations
      kinds: ["admissionchecks.kueue.x-k8s.io", "clusterqueues.kueue.x-k8s.io", "cohorts.kueue.x-k8s.io", "localqueues.kueue.x-k8s.io",
        "multikueueclusters.kueue.x-k8s.io", "multikueueconfigs.kueue.x-k8s.io", "provisioningrequestconfigs.kueue.x-k8s.io", "resourceflavors.kueue.x-k8s.io",
        "topologies.kueue.x-k8s.io", "workloadpriorityclasses.kueue.x-k8s.io", "workloads.kueue.x-k8s.io"]
      note: It adds to a job's pod template only its own keys and those from admission checks.
      source: {repository: kubernetes-sigs/kueue, commit: ff69552e79ad21652c36caa97038382e55625cf7, path: pkg/podset/podset.go}

- project: Kyverno
  facts:
    - fact: accepts-unknown-fields
      kinds: ["clusterpolicies.kyverno.io", "policies.kyverno.io", "validatingpolicies.policies.kyverno.io", "namespacedvalidatingpolicies.policies.kyverno.io", "imagevalidatingpolicies.policies.kyverno.io", "namespacedimagevalidatingpolicies.policies.kyverno.io", "generatingpolicies.policies.kyverno.io", "namespacedgeneratingpolicies.policies.kyverno.io", "mutatingpolicies.policies.kyverno.io", "namespacedmutatingpolicies.policies.kyverno.io", "deletingpolicies.policies.kyverno.io"]
      note: "Its policy webhooks, validate-policy.kyverno.svc and mutate-policy.kyverno.svc, decode leniently."
      source: {repository: kyverno/kyverno, commit: 111e07bbecc66abfde36ab99969af22d7a961003, path: pkg/utils/admission/policy.go}
    - fact: accepts-unknown-fields
      kinds: ["clusterpolicies.kyverno.io", "policies.kyverno.io"]
      webhooks: ["validate.kyverno.svc-*", "mutate.kyverno.svc-*", "*pol.validate.kyverno.svc-*", "ivpol.mutate.kyverno.svc-*"]
      note: "The webhooks that apply policies to other projects' kinds read each object without a schema, so only a policy can refuse a field."
      source: {repository: kyverno/kyverno, commit: 111e07bbecc66abfde36ab99969af22d7a961003, path: pkg/utils/admission/resource.go}
    - fact: accepts-unknown-fields
      kinds: ["cleanuppolicies.kyverno.io", "clustercleanuppolicies.kyverno.io"]
      note: "The cleanup policy webhook decodes leniently."
      source: {repository: kyverno/kyverno, commit: 111e07bbecc66abfde36ab99969af22d7a961003, path: pkg/utils/admission/cleanup.go}
    - fact: accepts-unknown-fields
      kinds: ["policyexceptions.kyverno.io"]
      note: "The exception webhook decodes leniently."
      source: {repository: kyverno/kyverno, commit: 111e07bbecc66abfde36ab99969af22d7a961003, path: pkg/utils/admission/exception.go}
    - fact: accepts-unknown-fields
      kinds: ["policyexceptions.policies.kyverno.io"]
      note: "The CEL exception webhook decodes leniently."
      source: {repository: kyverno/kyverno, commit: 111e07bbecc66abfde36ab99969af22d7a961003, path: pkg/utils/admission/celexception.go}
    - fact: accepts-unknown-fields
      kinds: ["globalcontextentries.kyverno.io"]
      note: "The global context webhook decodes leniently."
      source: {repository: kyverno/kyverno, commit: 111e07bbecc66abfde36ab99969af22d7a961003, path: pkg/utils/admission/globalcontext.go}
    - fact: keeps-annotations
      kinds: ["clusterpolicies.kyverno.io", "policies.kyverno.io", "validatingpolicies.policies.kyverno.io", "namespacedvalidatingpolicies.policies.kyverno.io", "imagevalidatingpolicies.policies.kyverno.io", "namespacedimagevalidatingpolicies.policies.kyverno.io", "generatingpolicies.policies.kyverno.io", "namespacedgeneratingpolicies.policies.kyverno.io", "mutatingpolicies.policies.kyverno.io", "namespacedmutatingpolicies.policies.kyverno.io", "deletingpolicies.policies.kyverno.io"]
      note: "It makes no pods of its own for a policy, and reruns generate and mutate rules on an update only if the spec differs."
      source: {repository: kyverno/kyverno, commit: 111e07bbecc66abfde36ab99969af22d7a961003, path: pkg/policy/policy_controller.go}

- project: Linkerd
  facts:
    - fact: refuses-unknown-fields
      kinds: ["serviceprofiles.linkerd.io"]
      note: Its ServiceProfile webhook decodes the whole object strictly and answers 400.
      source: {repository: linkerd/linkerd2, commit: b24cd4059841f8cee2fb7a9c2ac23a693c583579, path: pkg/profiles/profiles.go}
    - fact: accepts-unknown-fields
      kinds: ["*.policy.linkerd.io"]
      note: Its policy webhook parses only metadata and spec.
      source: {repository: linkerd/linkerd2, commit: b24cd4059841f8cee2fb7a9c2ac23a693c583579, path: policy-controller/runtime/src/admission.rs}
    - fact: keeps-annotations
      kinds: ["authorizationpolicies.policy.linkerd.io", "egressnetworks.policy.linkerd.io", "httplocalratelimitpolicies.policy.linkerd.io",
        "httproutes.policy.linkerd.io", "meshtlsauthentications.policy.linkerd.io", "networkauthentications.policy.linkerd.io",
        "serverauthorizations.policy.linkerd.io", "servers.policy.linkerd.io", "serviceprofiles.linkerd.io"]
      note: It makes no pods from these kinds, and its injector inherits annotations from the namespace.
      source: {repository: linkerd/linkerd2, commit: b24cd4059841f8cee2fb7a9c2ac23a693c583579, path: controller/proxy-injector/webhook.go}

- project: Longhorn
  facts:
    - fact: accepts-unknown-fields
      kinds: ["*.longhorn.io"]
      note: Its webhooks share one decoder, Wrangler's, which drops unknown fields.
      source: {repository: longhorn/longhorn-manager, commit: 5ddaa369fa7e3b0da9ee9fd42dbec24e25f793f6, path: webhook/admission/request.go}
    - fact: keeps-annotations
      kinds: ["backingimagedatasources.longhorn.io", "backingimagemanagers.longhorn.io", "backingimages.longhorn.io", "backupbackingimages.longhorn.io",
        "backups.longhorn.io", "backuptargets.longhorn.io", "backupvolumes.longhorn.io", "enginefrontends.longhorn.io", "engineimages.longhorn.io",
        "engines.longhorn.io", "instancemanagers.longhorn.io", "nodes.longhorn.io", "orphans.longhorn.io", "recurringjobs.longhorn.io", "replicas.longhorn.io",
        "settings.longhorn.io", "shardgroups.longhorn.io", "shards.longhorn.io", "sharemanagers.longhorn.io", "snapshots.longhorn.io",
        "supportbundles.longhorn.io", "systembackups.longhorn.io", "systemrestores.longhorn.io", "volumeattachments.longhorn.io", "volumes.longhorn.io"]
      note: Its pods get annotations that the manager chooses, and none of these objects' own.
      source: {repository: longhorn/longhorn-manager, commit: 5ddaa369fa7e3b0da9ee9fd42dbec24e25f793f6, path: controller/instance_manager_controller.go}
    - fact: platform-crds
      groups: ["longhorn.io"]
      note: Its volumes are custom resources.
      source: {repository: longhorn/longhorn-manager, commit: 5ddaa369fa7e3b0da9ee9fd42dbec24e25f793f6, path: k8s/crds.yaml}
    - fact: platform-objects
      groups: ["longhorn.io"]
      note: Its objects are written while a pod's volume attaches.
      source: {repository: longhorn/longhorn-manager, commit: 5ddaa369fa7e3b0da9ee9fd42dbec24e25f793f6, path: k8s/crds.yaml}

- project: MariaDB operator
  facts:
    - fact: accepts-unknown-fields
      kinds: ["backups.k8s.mariadb.com", "connections.k8s.mariadb.com", "databases.k8s.mariadb.com", "grants.k8s.mariadb.com", "mariadbs.k8s.mariadb.com", "maxscales.k8s.mariadb.com", "physicalbackups.k8s.mariadb.com", "pointintimerecoveries.k8s.mariadb.com", "restores.k8s.mariadb.com", "sqljobs.k8s.mariadb.com", "users.k8s.mariadb.com"]
      note: "Its webhooks use controller-runtime's typed decoding, which ignores unknown fields."
      source: {repository: mariadb-operator/mariadb-operator, commit: 8970edf8368c74178e521f3dc2e9df4131888c77, path: internal/webhook/v1alpha1/mariadb_webhook.go}
    - fact: keeps-annotations
      kinds: ["backups.k8s.mariadb.com", "connections.k8s.mariadb.com", "databases.k8s.mariadb.com", "externalmariadbs.k8s.mariadb.com", "grants.k8s.mariadb.com",
        "mariadbs.k8s.mariadb.com", "maxscales.k8s.mariadb.com", "physicalbackups.k8s.mariadb.com", "pointintimerecoveries.k8s.mariadb.com",
        "restores.k8s.mariadb.com", "sqljobs.k8s.mariadb.com", "users.k8s.mariadb.com"]
      note: "Pod templates get the metadata given in the spec and the operator's own annotations."
      source: {repository: mariadb-operator/mariadb-operator, commit: 8970edf8368c74178e521f3dc2e9df4131888c77, path: pkg/builder/pod_builder.go}

- project: MetalLB
  facts:
    - fact: accepts-unknown-fields
      kinds: ["ipaddresspools.metallb.io", "bgppeers.metallb.io", "bgpadvertisements.metallb.io", "l2advertisements.metallb.io", "communities.metallb.io", "bfdprofiles.metallb.io"]
      note: Its webhooks use controller-runtime's lenient decoder.
      source: {repository: metallb/metallb, commit: 7938d3f89b8bd808dae2e42d97d6ae7e18e9ed54, path: internal/k8s/webhooks/webhookv1beta1/ipaddresspool_webhook.go}
    - fact: keeps-annotations
      kinds: ["ipaddresspools.metallb.io", "bgppeers.metallb.io", "bgpadvertisements.metallb.io", "l2advertisements.metallb.io", "communities.metallb.io", "bfdprofiles.metallb.io"]
      note: It makes no pods, and reloads only when the parsed configuration differs.
      source: {repository: metallb/metallb, commit: 7938d3f89b8bd808dae2e42d97d6ae7e18e9ed54, path: internal/k8s/controllers/config_controller.go}
    - fact: platform-crds
      groups: ["metallb.io"]
      note: Its custom resources give Services their load balancer addresses.
      source: {repository: metallb/metallb, commit: 7938d3f89b8bd808dae2e42d97d6ae7e18e9ed54, path: config/crd/bases/metallb.io_ipaddresspools.yaml}
    - fact: platform-crds
      groups: ["frrk8s.metallb.io"]
      note: Its FRR-K8s backend takes its BGP configuration from custom resources.
      source: {repository: metallb/metallb, commit: 7938d3f89b8bd808dae2e42d97d6ae7e18e9ed54, path: config/manifests/metallb-frr-k8s.yaml}

- project: MinIO operator
  facts:
    - fact: copies-annotations
      kinds: ["tenants.minio.min.io"]
      note: "Versions 5 and 6 copy a Tenant's annotations into each pool's pod template, which version 7 no longer does."
      source: {repository: minio/operator, commit: c5b838c475609921935bd4f335fdbc4b6846be14, path: pkg/resources/statefulsets/minio-statefulset.go}

- project: MOCO
  facts:
    - fact: destructive-generation
      kinds: ["mysqlclusters.moco.cybozu.com"]
      note: "After an upgrade of the operator it keeps the old slow-log container until the generation rises, and then restarts MySQL with the new one."
      source: {repository: cybozu-go/moco, commit: cdfed8a97a9ced12d2994b91bfec85cbd09f9ad9, path: controllers/mysqlcluster_controller.go}

- project: MongoDB community operator
  facts:
    - fact: keeps-annotations
      kinds: ["mongodbcommunity.mongodbcommunity.mongodb.com"]
      note: "The pod template is built without the object's annotations."
      source: {repository: mongodb/mongodb-kubernetes-operator, commit: f6a53c96128e3e998f4c274964876206ce409305, path: controllers/construct/mongodbstatefulset.go}

- project: Multus and Whereabouts
  facts:
    - fact: platform-crds
      groups: ["*.cni.cncf.io"]
      note: They give pods further networks and addresses.
      source: {repository: k8snetworkplumbingwg/whereabouts, commit: 3a262bd0cd873e13d9b379342f8251b852a89b8f, path: doc/crds/whereabouts.cni.cncf.io_ippools.yaml}
    - fact: platform-objects
      groups: ["*.cni.cncf.io"]
      note: Whereabouts records each pod's address in an IPPool.
      source: {repository: k8snetworkplumbingwg/whereabouts, commit: 3a262bd0cd873e13d9b379342f8251b852a89b8f, path: doc/crds/whereabouts.cni.cncf.io_ippools.yaml}

- project: Open Cluster Management
  facts:
    - fact: names-generation-elsewhere
      kinds: ["configurationpolicies.policy.open-cluster-management.io"]
      profile: {observed: "status.?lastEvaluatedGeneration"}
      note: "Each evaluation records the generation that it evaluated."
      source: {repository: open-cluster-management-io/config-policy-controller, commit: ecf24b4086f374d9a8788557b9c46b29cf1fdfd1, path: controllers/configurationpolicy_controller.go}

- project: OpenKruise
  facts:
    - fact: says-ready-its-own-way
      kinds: ["clonesets.apps.kruise.io"]
      profile:
        ready: >-
          spec.?updateStrategy.?partition.orValue(0) in [0, '0%'] ? optional.none() :
          optional.of(status.?readyReplicas.orValue(0) >= spec.?replicas.orValue(1) &&
          status.?updatedReadyReplicas.orValue(0) >= status.?expectedUpdatedReplicas.orValue(0))
      note: "Under a partition it updates only as many pods as expectedUpdatedReplicas says."
      source: {repository: openkruise/kruise, commit: 02e91aeb66d1475771e8d337c34417df41e9798d, path: apis/apps/v1alpha1/cloneset_types.go}

- project: OpenSearch operator
  facts:
    - fact: accepts-unknown-fields
      kinds: ["opensearch*.opensearch.org", "opensearch*.opensearch.opster.io"]
      note: "Its webhooks use controller-runtime's typed decoding, which ignores unknown fields."
      source: {repository: opensearch-project/opensearch-k8s-operator, commit: ef6502ab27126e7a695a9983f7a3caef0532dfe7, path: opensearch-operator/webhook/opensearch_cluster_webhook.go}
    - fact: keeps-annotations
      kinds: ["opensearchactiongroups.opensearch.opster.io", "opensearchactiongroups.opensearch.org", "opensearchclusters.opensearch.opster.io",
        "opensearchclusters.opensearch.org", "opensearchcomponenttemplates.opensearch.opster.io", "opensearchcomponenttemplates.opensearch.org",
        "opensearchindextemplates.opensearch.opster.io", "opensearchindextemplates.opensearch.org", "opensearchismpolicies.opensearch.opster.io",
        "opensearchismpolicies.opensearch.org", "opensearchroles.opensearch.opster.io", "opensearchroles.opensearch.org",
        "opensearchsnapshotpolicies.opensearch.opster.io", "opensearchsnapshotpolicies.opensearch.org", "opensearchtenants.opensearch.opster.io",
        "opensearchtenants.opensearch.org", "opensearchuserrolebindings.opensearch.opster.io", "opensearchuserrolebindings.opensearch.org",
        "opensearchusers.opensearch.opster.io", "opensearchusers.opensearch.org"]
      note: "Pod templates get the annotations given in the spec and the operator's own."
      source: {repository: opensearch-project/opensearch-k8s-operator, commit: ef6502ab27126e7a695a9983f7a3caef0532dfe7, path: opensearch-operator/pkg/builders/cluster.go}

- project: OpenShift
  facts:
    - fact: platform-crds
      groups: ["*.openshift.io"]
      note: OpenShift configures the cluster itself, its network included, through these CRDs.
      source: {repository: openshift/api, commit: 2a3d73913b5a7caec4c57d5c3d04f51106ec4da3, path: config/v1/zz_generated.crd-manifests/0000_10_config-operator_01_networks-Default.crd.yaml}

- project: OpenTelemetry Operator
  facts:
    - fact: accepts-unknown-fields
      kinds: ["opentelemetrycollectors.opentelemetry.io", "targetallocators.opentelemetry.io", "opampbridges.opentelemetry.io", "instrumentations.opentelemetry.io"]
      note: "Its webhooks are built with controller-runtime, which decodes leniently."
      source: {repository: open-telemetry/opentelemetry-operator, commit: be8944414a876f17fcdeb5a59b86b8866fb5c88e, path: config/webhook/manifests.yaml}
    - fact: copies-annotations
      kinds: ["opentelemetrycollectors.opentelemetry.io"]
      note: "A collector's annotations go into its pod template, unless the operator's annotation filter names them."
      source: {repository: open-telemetry/opentelemetry-operator, commit: be8944414a876f17fcdeb5a59b86b8866fb5c88e, path: internal/manifests/manifestutils/annotations.go}
    - fact: copies-annotations
      kinds: ["targetallocators.opentelemetry.io"]
      note: "A target allocator's annotations go into its pod template."
      source: {repository: open-telemetry/opentelemetry-operator, commit: be8944414a876f17fcdeb5a59b86b8866fb5c88e, path: internal/manifests/targetallocator/annotations.go}
    - fact: copies-annotations
      kinds: ["opampbridges.opentelemetry.io"]
      note: "A bridge's annotations go into its pod template."
      source: {repository: open-telemetry/opentelemetry-operator, commit: be8944414a876f17fcdeb5a59b86b8866fb5c88e, path: internal/manifests/opampbridge/annotations.go}
    - fact: keeps-annotations
      kinds: ["clusterobservabilities.opentelemetry.io"]
      note: "The collectors that it makes get none of its annotations."
      source: {repository: open-telemetry/opentelemetry-operator, commit: be8944414a876f17fcdeb5a59b86b8866fb5c88e, path: internal/manifests/clusterobservability/clusterobservability.go}

- project: Operator Lifecycle Manager
  facts:
    - fact: copies-annotations
      kinds: ["clusterserviceversions.operators.coreos.com"]
      note: "A ClusterServiceVersion's annotations go into the pod template of each Deployment that it installs, and a difference fails its install check."
      source: {repository: operator-framework/operator-lifecycle-manager, commit: 992bb097749e5994eedc5e4882583df952d8a70e, path: pkg/controller/install/deployment.go}
    - fact: keeps-annotations
      kinds: ["catalogsources.operators.coreos.com"]
      note: "Annotations reach the registry Pod when it is created, but the hash that decides on replacing it covers only the Pod's spec."
      source: {repository: operator-framework/operator-lifecycle-manager, commit: 992bb097749e5994eedc5e4882583df952d8a70e, path: pkg/controller/registry/reconciler/reconciler.go}
    - fact: keeps-annotations
      kinds: ["subscriptions.operators.coreos.com"]
      note: "The operator's pods take the annotations in spec.config, and not those in the Subscription's metadata."
      source: {repository: operator-framework/operator-lifecycle-manager, commit: 992bb097749e5994eedc5e4882583df952d8a70e, path: pkg/controller/operators/olm/overrides/config.go}

- project: Opstree Redis Operator
  facts:
    - fact: accepts-unknown-fields
      kinds: ["redis.redis.redis.opstreelabs.in", "redisclusters.redis.redis.opstreelabs.in", "redisreplications.redis.redis.opstreelabs.in", "redissentinels.redis.redis.opstreelabs.in"]
      note: "Its webhooks are built with controller-runtime, which decodes leniently."
      source: {repository: OT-CONTAINER-KIT/redis-operator, commit: 5dd04e17419a9a32bd0d220fc9dae5dffbf4f39a, path: config/webhook/manifests.yaml}
    - fact: copies-annotations
      kinds: ["redis.redis.redis.opstreelabs.in", "redisclusters.redis.redis.opstreelabs.in", "redisreplications.redis.redis.opstreelabs.in", "redissentinels.redis.redis.opstreelabs.in"]
      note: "The object's annotations go into the StatefulSet's pod template, unless its spec lists them as ignored."
      source: {repository: OT-CONTAINER-KIT/redis-operator, commit: 5dd04e17419a9a32bd0d220fc9dae5dffbf4f39a, path: internal/k8sutils/statefulset.go}

- project: OVN-Kubernetes
  facts:
    - fact: platform-crds
      groups: ["k8s.ovn.org"]
      note: It provides the pod network.
      source: {repository: ovn-kubernetes/ovn-kubernetes, commit: 8871cd9cec9c45d6da1baf9e3b06eb575f49039c, path: helm/ovn-kubernetes/crds/k8s.ovn.org_userdefinednetworks.yaml}
    - fact: platform-objects
      groups: ["k8s.ovn.org"]
      note: Its objects define the networks that a starting pod joins.
      source: {repository: ovn-kubernetes/ovn-kubernetes, commit: 8871cd9cec9c45d6da1baf9e3b06eb575f49039c, path: helm/ovn-kubernetes/crds/k8s.ovn.org_userdefinednetworks.yaml}

- project: Percona Operator for MongoDB
  facts:
    - fact: keeps-annotations
      kinds: ["perconaservermongodbbackups.psmdb.percona.com", "perconaservermongodbclustersyncs.psmdb.percona.com",
        "perconaservermongodbrestores.psmdb.percona.com", "perconaservermongodbs.psmdb.percona.com"]
      note: "Pod templates get the annotations given in the spec and the operator's own hashes."
      source: {repository: percona/percona-server-mongodb-operator, commit: b15af50030bfc5558813b86b160e87fd304a409c, path: pkg/psmdb/statefulset.go}
    - fact: says-ready-its-own-way
      kinds: ["perconaservermongodbs.psmdb.percona.com"]
      profile:
        ready: >-
          status.?state.orValue('') == (spec.?pause.orValue(false) ? 'paused' : 'ready')
      note: "Its conditions are a log of the states that it has been through, and stay true."
      source: {repository: percona/percona-server-mongodb-operator, commit: b15af50030bfc5558813b86b160e87fd304a409c, path: pkg/controller/perconaservermongodb/status.go}

- project: Percona Operator for MySQL (XtraDB Cluster)
  facts:
    - fact: refuses-unknown-fields
      kinds: ["perconaxtradbclusters.pxc.percona.com"]
      note: "Its webhook decodes strictly and answers 403, even for a cluster that has not turned validation on."
      source: {repository: percona/percona-xtradb-cluster-operator, commit: b3b0b10a7c2af9e7f8c61a1810fb51a10a12c631, path: pkg/webhook/hook.go}
    - fact: keeps-annotations
      kinds: ["perconaxtradbclusters.pxc.percona.com"]
      note: "Pod annotations come from each component's section of the spec."
      source: {repository: percona/percona-xtradb-cluster-operator, commit: b3b0b10a7c2af9e7f8c61a1810fb51a10a12c631, path: pkg/pxc/statefulset.go}
    - fact: keeps-annotations
      kinds: ["perconaxtradbclusterbackups.pxc.percona.com"]
      note: "A backup Job takes its annotations from the storage in the cluster's spec."
      source: {repository: percona/percona-xtradb-cluster-operator, commit: b3b0b10a7c2af9e7f8c61a1810fb51a10a12c631, path: pkg/pxc/backup/job.go}
    - fact: keeps-annotations
      kinds: ["perconaxtradbclusterrestores.pxc.percona.com"]
      note: "Restore pods take their annotations from the cluster's spec."
      source: {repository: percona/percona-xtradb-cluster-operator, commit: b3b0b10a7c2af9e7f8c61a1810fb51a10a12c631, path: pkg/pxc/backup/restore.go}
    - fact: says-ready-its-own-way
      kinds: ["perconaxtradbclusters.pxc.percona.com"]
      profile:
        ready: >-
          status.?state.orValue('') == (spec.?pause.orValue(false) ? 'paused' : 'ready')
      note: "Its conditions are a log of the states that it has been through, and stay true."
      source: {repository: percona/percona-xtradb-cluster-operator, commit: a900a3cfd19e23e10c75f55c09ed31511dcc82eb, path: pkg/controller/pxc/status.go}

- project: Prometheus Operator
  facts:
    - fact: accepts-unknown-fields
      kinds: ["prometheusrules.monitoring.coreos.com", "alertmanagerconfigs.monitoring.coreos.com"]
      note: "Its webhooks decode plain JSON and check the spec."
      source: {repository: prometheus-operator/prometheus-operator, commit: 6adcebc5076c34f4f55f8f5f7b1e528929373ac7, path: pkg/admission/admission.go}
    - fact: keeps-annotations
      kinds: ["prometheuses.monitoring.coreos.com", "prometheusagents.monitoring.coreos.com"]
      note: "The object's annotations go on the workload's own metadata, while pods take those in spec.podMetadata."
      source: {repository: prometheus-operator/prometheus-operator, commit: 6adcebc5076c34f4f55f8f5f7b1e528929373ac7, path: pkg/prometheus/promcfg.go}
    - fact: keeps-annotations
      kinds: ["alertmanagers.monitoring.coreos.com"]
      note: "The object's annotations go on the workload's own metadata, while pods take those in spec.podMetadata."
      source: {repository: prometheus-operator/prometheus-operator, commit: 6adcebc5076c34f4f55f8f5f7b1e528929373ac7, path: pkg/alertmanager/statefulset.go}
    - fact: keeps-annotations
      kinds: ["thanosrulers.monitoring.coreos.com"]
      note: "The object's annotations go on the workload's own metadata, while pods take those in spec.podMetadata."
      source: {repository: prometheus-operator/prometheus-operator, commit: 6adcebc5076c34f4f55f8f5f7b1e528929373ac7, path: pkg/thanos/statefulset.go}
    - fact: plain-data
      kinds: ["servicemonitors.monitoring.coreos.com", "podmonitors.monitoring.coreos.com", "probes.monitoring.coreos.com", "prometheusrules.monitoring.coreos.com", "scrapeconfigs.monitoring.coreos.com", "alertmanagerconfigs.monitoring.coreos.com"]
      profile: {ignore: "!has(status.bindings)"}
      note: "These kinds get a status only behind a feature gate, which is off by default."
      source: {repository: prometheus-operator/prometheus-operator, commit: 6adcebc5076c34f4f55f8f5f7b1e528929373ac7, path: pkg/operator/config.go}

- project: Pulumi operator
  facts:
    - fact: names-generation-elsewhere
      kinds: ["stacks.pulumi.com"]
      profile: {observed: "status.?observedGeneration.or(status.?lastUpdate.?generation)"}
      note: "It sets the usual field, and records the generation of the last update too, which serves where the usual one is absent."
      source: {repository: pulumi/pulumi-kubernetes-operator, commit: 475dbc6c9d34ccab38ba1d3b16c924dd8a1c59b1, path: operator/internal/controller/pulumi/stack_controller.go}

- project: RabbitMQ cluster operator
  facts:
    - fact: accepts-unknown-fields
      kinds: ["rabbitmqclusters.rabbitmq.com"]
      note: "Its webhooks use controller-runtime's typed decoding, which ignores unknown fields."
      source: {repository: rabbitmq/cluster-operator, commit: 06cda8e8e1a927a652dda20a1b169fe7667f4916, path: internal/webhook/v1beta1/rabbitmqcluster_webhook.go}
    - fact: keeps-annotations
      kinds: ["rabbitmqclusters.rabbitmq.com"]
      note: "Annotations are copied to the StatefulSet's own metadata and to other children, but not to the pod template."
      source: {repository: rabbitmq/cluster-operator, commit: 06cda8e8e1a927a652dda20a1b169fe7667f4916, path: internal/resource/statefulset.go}

- project: Rook
  facts:
    - fact: keeps-annotations
      kinds: ["cephblockpoolradosnamespaces.ceph.rook.io", "cephblockpools.ceph.rook.io", "cephbucketnotifications.ceph.rook.io", "cephbuckettopics.ceph.rook.io",
        "cephclients.ceph.rook.io", "cephclusters.ceph.rook.io", "cephcosidrivers.ceph.rook.io", "cephfilesystemmirrors.ceph.rook.io",
        "cephfilesystems.ceph.rook.io", "cephfilesystemsubvolumegroups.ceph.rook.io", "cephnfses.ceph.rook.io", "cephnvmeofgateways.ceph.rook.io",
        "cephobjectrealms.ceph.rook.io", "cephobjectstoreaccounts.ceph.rook.io", "cephobjectstores.ceph.rook.io", "cephobjectstoreusers.ceph.rook.io",
        "cephobjectzonegroups.ceph.rook.io", "cephobjectzones.ceph.rook.io", "cephrbdmirrors.ceph.rook.io"]
      note: "Daemon pods take their annotations from fields of the spec."
      source: {repository: rook/rook, commit: d0c3b9ce6d64ff0c47074437aab7314b7adf7f2c, path: pkg/operator/ceph/cluster/osd/spec.go}
    - fact: platform-crds
      groups: ["ceph.rook.io", "objectbucket.io"]
      note: It provides Ceph volumes and buckets from custom resources.
      source: {repository: rook/rook, commit: d0c3b9ce6d64ff0c47074437aab7314b7adf7f2c, path: deploy/examples/crds.yaml}
    - fact: platform-crds
      groups: ["csi.ceph.io"]
      note: The Ceph CSI operator installs the volume drivers from custom resources.
      source: {repository: rook/rook, commit: d0c3b9ce6d64ff0c47074437aab7314b7adf7f2c, path: deploy/examples/csi-operator.yaml}

- project: Runtime Component Operator
  facts:
    - fact: copies-annotations
      kinds: ["runtimecomponents.rc.app.stacks"]
      note: "The object's annotations are merged into the pod template of its Deployment, StatefulSet or Knative Service."
      source: {repository: application-stacks/runtime-component-operator, commit: 3adb6bbeabd466acbe0fe40c68c6f1b81a19ce5f, path: utils/utils.go}

- project: Scylla operator
  facts:
    - fact: refuses-unknown-fields
      kinds: ["nodeconfigs.scylla.scylladb.com", "scyllaclusters.scylla.scylladb.com", "scylladbclusters.scylla.scylladb.com", "scylladbdatacenters.scylla.scylladb.com", "scylladbmanagerclusterregistrations.scylla.scylladb.com", "scylladbmanagertasks.scylla.scylladb.com", "scylladbmonitorings.scylla.scylladb.com", "scyllaoperatorconfigs.scylla.scylladb.com"]
      note: "Its validating webhook decodes each write with a strict codec and denies it on any decoding error."
      source: {repository: scylladb/scylla-operator, commit: adefed4ef914e8b856a52bc638e2e61e9d3e15d6, path: pkg/cmd/operator/webhooks.go}
    - fact: copies-annotations
      kinds: ["scyllaclusters.scylla.scylladb.com", "scylladbdatacenters.scylla.scylladb.com"]
      note: "Unless the spec gives pod annotations, the object's own go into each rack's pod template."
      source: {repository: scylladb/scylla-operator, commit: adefed4ef914e8b856a52bc638e2e61e9d3e15d6, path: pkg/controller/scylladbdatacenter/resource.go}
    - fact: keeps-annotations
      kinds: ["scylladbclusters.scylla.scylladb.com"]
      note: "The datacenters that it makes take their pod annotations from the spec."
      source: {repository: scylladb/scylla-operator, commit: adefed4ef914e8b856a52bc638e2e61e9d3e15d6, path: pkg/controller/scylladbcluster/resource.go}

- project: Sealed Secrets
  facts:
    - fact: keeps-annotations
      kinds: ["sealedsecrets.bitnami.com"]
      note: It makes no pods, and the Secret's annotations come from spec.template.
      source: {repository: bitnami-labs/sealed-secrets, commit: 86671a8851be1e6c2dfef4e12e2d7c19ed24ac94, path: pkg/apis/sealedsecrets/v1alpha1/sealedsecret_expansion.go}

- project: Seldon Core 2
  facts:
    - fact: copies-annotations
      kinds: ["servers.mlops.seldon.io", "serverconfigs.mlops.seldon.io"]
      note: "A server's pod template gets the annotations of both the Server and its ServerConfig."
      source: {repository: SeldonIO/seldon-core, commit: 7b77f8b78e87f6d03030174570707eee00d5202e, path: operator/controllers/reconcilers/server/statefulset_reconciler.go}
    - fact: copies-annotations
      kinds: ["seldonruntimes.mlops.seldon.io", "seldonconfigs.mlops.seldon.io"]
      note: "Each component's pod template gets the annotations of both the SeldonRuntime and its SeldonConfig."
      source: {repository: SeldonIO/seldon-core, commit: 7b77f8b78e87f6d03030174570707eee00d5202e, path: operator/controllers/reconcilers/seldon/deployment_reconciler.go}

- project: Spotahome Redis operator
  facts:
    - fact: keeps-annotations
      kinds: ["redisfailovers.databases.spotahome.com"]
      note: "Annotations are copied to the StatefulSet's own metadata, while pod templates get only the spec's podAnnotations."
      source: {repository: spotahome/redis-operator, commit: 632aa3da88ee2a28ccb9fc4f571ddcb556dbd713, path: operator/redisfailover/service/generator.go}

- project: Strimzi
  facts:
    - fact: keeps-annotations
      kinds: ["kafkabridges.kafka.strimzi.io", "kafkaconnectors.kafka.strimzi.io", "kafkaconnects.kafka.strimzi.io", "kafkamirrormaker2s.kafka.strimzi.io",
        "kafkanodepools.kafka.strimzi.io", "kafkarebalances.kafka.strimzi.io", "kafkas.kafka.strimzi.io", "kafkatopics.kafka.strimzi.io",
        "kafkausers.kafka.strimzi.io", "strimzipodsets.core.strimzi.io"]
      note: "Pods get the operator's own annotations and those of the pod template in the spec."
      source: {repository: strimzi/strimzi-kafka-operator, commit: 8541da1e336bdcda9647aeacfbc2048e57580a52, path: cluster-operator/src/main/java/io/strimzi/operator/cluster/model/WorkloadUtils.java}
    - fact: destructive-generation
      kinds: ["kafkarebalances.kafka.strimzi.io"]
      note: "A new generation counts as a refresh, which stops a running rebalance and asks for a new proposal."
      source: {repository: strimzi/strimzi-kafka-operator, commit: 8541da1e336bdcda9647aeacfbc2048e57580a52, path: cluster-operator/src/main/java/io/strimzi/operator/cluster/operator/assembly/KafkaRebalanceAssemblyOperator.java}
    - fact: pauses-by-annotation
      kinds: ["*"]
      pause: {annotation: strimzi.io/pause-reconciliation, values: ["true", "True", "TRUE"]}
      note: "It pauses reconciliation."
      source: {repository: strimzi/strimzi-kafka-operator, commit: 8541da1e336bdcda9647aeacfbc2048e57580a52, path: operator-common/src/main/java/io/strimzi/operator/common/Annotations.java}

- project: Tekton Pipelines
  facts:
    - fact: refuses-unknown-fields
      kinds: ["*.tekton.dev"]
      note: "Both of its webhooks turn on the strict decoding of knative/pkg."
      source: {repository: tektoncd/pipeline, commit: 3ee1745ae5b2d9175b11917d7c1935eaad44910c, path: cmd/webhook/main.go}
    - fact: keeps-annotations
      kinds: ["tasks.tekton.dev", "taskruns.tekton.dev", "pipelines.tekton.dev", "pipelineruns.tekton.dev"]
      note: "Annotations reach a run's Pod once, when it is created, and a later change replaces no Pod."
      source: {repository: tektoncd/pipeline, commit: 3ee1745ae5b2d9175b11917d7c1935eaad44910c, path: pkg/pod/pod.go}

- project: Tekton Triggers
  facts:
    - fact: refuses-unknown-fields
      kinds: ["*.triggers.tekton.dev"]
      note: "Both of its webhooks turn on the strict decoding of knative/pkg."
      source: {repository: tektoncd/triggers, commit: 088902973c89e356b40bc0745618df0e9b2d8198, path: cmd/webhook/main.go}
    - fact: keeps-annotations
      kinds: ["eventlisteners.triggers.tekton.dev"]
      note: "An EventListener's annotations go on its Deployment, while the pod template takes those in the spec."
      source: {repository: tektoncd/triggers, commit: 088902973c89e356b40bc0745618df0e9b2d8198, path: pkg/reconciler/eventlistener/resources/deployment.go}

- project: Temporal operator
  facts:
    - fact: copies-annotations
      kinds: ["temporalclusters.temporal.io"]
      note: "All annotations but kubectl's go into the pod template of every Temporal service."
      source: {repository: alexandrevilain/temporal-operator, commit: 0b07bcd4d922265b2f1e5d5d3c55397707189c7e, path: internal/resource/meta/pod.go}
    - fact: says-ready-its-own-way
      kinds: ["temporalclusters.temporal.io"]
      profile:
        ready: >-
          ['Ready', 'ReconcileSuccess'].all(name, status.?conditions.orValue([]).exists(c,
          c.type == name && c.status == 'True' && c.?observedGeneration == metadata.?generation))
      note: "It never takes ReconcileError back, not even after a passing conflict."
      source: {repository: alexandrevilain/temporal-operator, commit: 0b07bcd4d922265b2f1e5d5d3c55397707189c7e, path: controllers/temporalcluster_controller.go}

- project: Terraform's kubernetes provider
  facts:
    - fact: plain-manager
      managers: [Terraform, HashiCorp]
      note: "kubernetes_manifest applies as Terraform, and fails if the reply's annotations differ from its plan. The typed resources write as HashiCorp, and plan to remove every annotation that they did not set. OpenTofu runs the same provider."
      source: {repository: hashicorp/terraform-provider-kubernetes, commit: 3a33fb6cc6055853584af1731b1369164c35ffc7, path: kubernetes/provider.go}

- project: TiDB operator
  facts:
    - fact: accepts-unknown-fields
      kinds: ["tidbclusters.pingcap.com"]
      note: "Version 1's optional webhook decodes with plain encoding/json, which ignores unknown fields."
      source: {repository: pingcap/tidb-operator, commit: 0045b1213320553c79bb34c4c77dd03a074b1543, path: pkg/webhook/strategy/webhook.go}
    - fact: keeps-annotations
      kinds: ["dmclusters.pingcap.com", "tidbclusters.pingcap.com"]
      note: "Pod templates get the component's annotations from the spec and the Prometheus scrape keys."
      source: {repository: pingcap/tidb-operator, commit: 0045b1213320553c79bb34c4c77dd03a074b1543, path: pkg/manager/member/tikv_member_manager.go}
    - fact: keeps-annotations
      kinds: ["dmgroups.core.pingcap.com", "dmworkergroups.core.pingcap.com", "pdgroups.core.pingcap.com", "resourcemanagergroups.core.pingcap.com",
        "routergroups.core.pingcap.com", "schedulergroups.core.pingcap.com", "schedulinggroups.core.pingcap.com", "ticdcgroups.core.pingcap.com",
        "tidbgroups.core.pingcap.com", "tiflashgroups.core.pingcap.com", "tikvgroups.core.pingcap.com", "tikvworkergroups.core.pingcap.com",
        "tiproxygroups.core.pingcap.com", "tsogroups.core.pingcap.com"]
      note: "A group gives its instances only the annotations of the template in its spec."
      source: {repository: pingcap/tidb-operator, commit: 42684baa3d1c8cb9c4e37e70a96372b096b99a13, path: pkg/apiutil/core/v1alpha1/group.go}
    - fact: copies-annotations
      kinds: ["backups.pingcap.com"]
      note: "Its annotations go into the pod template of the one-off Job that it creates."
      source: {repository: pingcap/tidb-operator, commit: 0045b1213320553c79bb34c4c77dd03a074b1543, path: pkg/backup/backup/backup_manager.go}
    - fact: copies-annotations
      kinds: ["restores.pingcap.com"]
      note: "Its annotations go into the pod template of the one-off Job that it creates."
      source: {repository: pingcap/tidb-operator, commit: 0045b1213320553c79bb34c4c77dd03a074b1543, path: pkg/backup/restore/restore_manager.go}
    - fact: copies-annotations
      kinds: ["tidbinitializers.pingcap.com"]
      note: "Its annotations go into the pod template of the one-off Job that it creates."
      source: {repository: pingcap/tidb-operator, commit: 0045b1213320553c79bb34c4c77dd03a074b1543, path: pkg/manager/member/tidb_init_manager.go}
    - fact: copies-annotations
      kinds: ["compactbackups.pingcap.com"]
      note: "Its annotations go into the pod template of the one-off Job that it creates."
      source: {repository: pingcap/tidb-operator, commit: 0045b1213320553c79bb34c4c77dd03a074b1543, path: pkg/controller/compactbackup/compact_backup_controller.go}
    - fact: copies-annotations
      kinds: ["backups.br.pingcap.com"]
      note: "Its annotations go into the pod template of the one-off Job that it creates."
      source: {repository: pingcap/tidb-operator, commit: 42684baa3d1c8cb9c4e37e70a96372b096b99a13, path: pkg/controllers/br/manager/backup/backup_manager.go}
    - fact: copies-annotations
      kinds: ["restores.br.pingcap.com"]
      note: "Its annotations go into the pod template of the one-off Job that it creates."
      source: {repository: pingcap/tidb-operator, commit: 42684baa3d1c8cb9c4e37e70a96372b096b99a13, path: pkg/controllers/br/manager/restore/restore_manager.go}

- project: Traefik
  facts:
    - fact: keeps-annotations
      kinds: ["ingressroutes.traefik.io", "ingressroutetcps.traefik.io", "ingressrouteudps.traefik.io", "middlewares.traefik.io", "middlewaretcps.traefik.io", "serverstransports.traefik.io", "serverstransporttcps.traefik.io", "tlsoptions.traefik.io", "tlsstores.traefik.io", "traefikservices.traefik.io"]
      note: It turns these objects into routing configuration and makes no pods.
      source: {repository: traefik/traefik, commit: fd5a576df2e8aeb0bfc8a96b6ef6e60a61f7ec0a, path: pkg/provider/kubernetes/crd/kubernetes.go}

- project: Velero
  facts:
    - fact: keeps-annotations
      kinds: ["backuprepositories.velero.io", "backups.velero.io", "backupstoragelocations.velero.io", "datadownloads.velero.io", "datauploads.velero.io",
        "deletebackuprequests.velero.io", "downloadrequests.velero.io", "podvolumebackups.velero.io", "podvolumerestores.velero.io", "restores.velero.io",
        "schedules.velero.io", "serverstatusrequests.velero.io", "volumesnapshotlocations.velero.io"]
      note: Its helper pods take annotations from its configuration or its own workloads, and none from these objects.
      source: {repository: vmware-tanzu/velero, commit: d30d389b56068eebd675d9953492183cb7b58a78, path: pkg/controller/data_upload_controller.go}

- project: Vertical Pod Autoscaler
  facts:
    - fact: accepts-unknown-fields
      kinds: ["verticalpodautoscalers.autoscaling.k8s.io"]
      note: Its webhook decodes with plain JSON unmarshalling, which drops unknown fields.
      source: {repository: kubernetes/autoscaler, commit: 55c37cd5eb550756c5ccc5a89e9068d77797e575, path: vertical-pod-autoscaler/pkg/admission-controller/resource/vpa/handler.go}
    - fact: keeps-annotations
      kinds: ["verticalpodautoscalers.autoscaling.k8s.io", "verticalpodautoscalercheckpoints.autoscaling.k8s.io"]
      note: It makes no pods, and adds only its own keys to those that it resizes.
      source: {repository: kubernetes/autoscaler, commit: 55c37cd5eb550756c5ccc5a89e9068d77797e575, path: vertical-pod-autoscaler/pkg/admission-controller/resource/pod/patch/resource_updates.go}

- project: VictoriaMetrics operator
  facts:
    - fact: accepts-unknown-fields
      kinds: ["*.operator.victoriametrics.com"]
      note: "Its webhooks look for unknown fields only inside the spec, and decode the top level leniently."
      source: {repository: VictoriaMetrics/operator, commit: d0d258c86b5aed0df47dd2b3c52c5a97e40e6b48, path: api/operator/v1beta1/vmsingle_types.go}
    - fact: keeps-annotations
      kinds: ["vlagents.operator.victoriametrics.com", "vlclusters.operator.victoriametrics.com", "vldistributed.operator.victoriametrics.com",
        "vlogs.operator.victoriametrics.com", "vlsingles.operator.victoriametrics.com", "vmagents.operator.victoriametrics.com",
        "vmalertmanagers.operator.victoriametrics.com", "vmalerts.operator.victoriametrics.com", "vmanomalies.operator.victoriametrics.com",
        "vmanomalyconfigs.operator.victoriametrics.com", "vmauths.operator.victoriametrics.com", "vmclusters.operator.victoriametrics.com",
        "vmdistributed.operator.victoriametrics.com", "vmnodescrapes.operator.victoriametrics.com", "vmsingles.operator.victoriametrics.com",
        "vmstaticscrapes.operator.victoriametrics.com", "vmusers.operator.victoriametrics.com", "vtclusters.operator.victoriametrics.com",
        "vtsingles.operator.victoriametrics.com"]
      note: "Pod templates take their annotations from podMetadata in the spec. The six kinds that it converts from Prometheus's are not listed, since it resets their annotations."
      source: {repository: VictoriaMetrics/operator, commit: d0d258c86b5aed0df47dd2b3c52c5a97e40e6b48, path: api/operator/v1beta1/vmsingle_types.go}

- project: Zalando Postgres operator
  facts:
    - fact: keeps-annotations
      kinds: ["operatorconfigurations.acid.zalan.do", "postgresqls.acid.zalan.do", "postgresteams.acid.zalan.do"]
      note: "Pods inherit only the annotations named in the inherited_annotations setting, which is empty by default."
      source: {repository: zalando/postgres-operator, commit: a7aaad0a0b9517bb46077f2925eb80ae8ebe1a0c, path: pkg/cluster/util.go}
