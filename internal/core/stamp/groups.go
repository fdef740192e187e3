package stamp

import "slices"

// BuiltInGroups are the API groups that Kubernetes itself serves. A suffix would not do, as
// gateway.networking.k8s.io and others are custom resources.
var BuiltInGroups = []string{
	"",
	"admissionregistration.k8s.io",
	"apiextensions.k8s.io",
	"apiregistration.k8s.io",
	"apps",
	"authentication.k8s.io",
	"authorization.k8s.io",
	"autoscaling",
	"batch",
	"certificates.k8s.io",
	"coordination.k8s.io",
	"discovery.k8s.io",
	"events.k8s.io",
	"extensions",
	"flowcontrol.apiserver.k8s.io",
	"internal.apiserver.k8s.io",
	"lifecycle.k8s.io",
	"networking.k8s.io",
	"node.k8s.io",
	"policy",
	"rbac.authorization.k8s.io",
	"resource.k8s.io",
	"scheduling.k8s.io",
	"storage.k8s.io",
	"storagemigration.k8s.io",
}

// Workloads are the plurals of the built-in kinds that are stamped. All are in the group apps.
var Workloads = []string{"daemonsets", "deployments", "statefulsets"}

// IsCustom reports whether the resources of an API group are custom resources.
func IsCustom(group string) bool { return !slices.Contains(BuiltInGroups, group) }
