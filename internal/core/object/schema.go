package object

import (
	"encoding/json"
	"maps"
	"slices"

	"genstamp.io/genstamp/internal/text/jsonscan"
)

// Schema is what a kind's schema says about status. The zero value is a schema that is not known.
type Schema struct {
	Known         bool
	Published     bool // it comes from the OpenAPI document, not from the CRD
	Declared      bool // it declares status.observedGeneration
	DeclaredBelow bool // it declares an observedGeneration in conditions, or in another list below status
	NoStatus      bool // it has no room for a status, or none that says how the object is doing
	NoSubresource bool
	// DefaultStatus is the JSON of the status that the API server fills in by itself, or empty.
	DefaultStatus string
}

var declaring = Schema{Known: true, Declared: true}

var (
	builtInsThatDeclare = []string{
		"daemonsets.apps", "deployments.apps", "replicasets.apps", "statefulsets.apps",
		"poddisruptionbudgets.policy", "replicationcontrollers",
	}
	otherBuiltInsThatReport = []string{
		"pods", "nodes", "persistentvolumeclaims", "jobs.batch", "horizontalpodautoscalers.autoscaling",
		"customresourcedefinitions.apiextensions.k8s.io", "apiservices.apiregistration.k8s.io",
		"validatingadmissionpolicies.admissionregistration.k8s.io",
	}
)

// BuiltInSchema returns the schema of a <plural>.<group> that Kubernetes itself serves.
func BuiltInSchema(resource string) Schema {
	if slices.Contains(builtInsThatDeclare, resource) {
		return declaring
	}
	return Schema{Known: true, NoStatus: !slices.Contains(otherBuiltInsThatReport, resource)}
}

const (
	generationField = "observedGeneration"
	preserveUnknown = "x-kubernetes-preserve-unknown-fields"
)

// RootSchema is decoded from the OpenAPI schema of a whole object.
type RootSchema struct{ Schema }

// UnmarshalJSON leaves a schema that it cannot read not Known.
func (s *RootSchema) UnmarshalJSON(data []byte) error {
	var v Version
	r := jsonscan.NewReader(data)
	readRoot(r, &v)
	if r.Close() == nil {
		s.Schema = v.describe()
	}
	return nil
}

// describe looks deeper into status than the CRD rules need, which is why ReadCRD leaves it.
func (v Version) describe() Schema {
	s := Schema{Known: v.schema.Known, NoSubresource: !v.StatusSubresource, Declared: v.Field() != nil}
	if v.Status == nil {
		s.NoStatus = s.Known && !v.OpaqueRoot
		return s
	}
	var status schemaNode
	v.rawStatus.Into(&status)
	// Pruning leaves nothing of an object that has no properties.
	hasRoom := status.Type != "" && status.Type != "object" || v.Status.Opaque || len(status.Properties) > 0 ||
		status.AdditionalProperties != nil || status.Ref != "" || status.AllOf != nil
	s.NoStatus, s.DeclaredBelow, s.DefaultStatus = !hasRoom, status.declaresInList(), status.defaulted()
	return s
}

// schemaNode is the schema of status, or of a value below it.
type schemaNode struct {
	Type                 string                 `json:"type"`
	Ref                  string                 `json:"$ref"`
	AllOf                []struct{}             `json:"allOf"`
	Default              json.RawMessage        `json:"default"`
	Items                *schemaNode            `json:"items"`
	AdditionalProperties *schemaNode            `json:"additionalProperties"`
	Properties           map[string]*schemaNode `json:"properties"`
}

// declaresInList reports whether the entries of a list at or below the node have an observedGeneration.
func (n *schemaNode) declaresInList() bool {
	if n == nil {
		return false
	}
	below := append(slices.Collect(maps.Values(n.Properties)), n.Items, n.AdditionalProperties)
	return n.Items != nil && n.Items.Properties[generationField] != nil || slices.ContainsFunc(below, (*schemaNode).declaresInList)
}

// defaulted returns the node's default, completed by those of its properties.
func (n *schemaNode) defaulted() string {
	fields := map[string]json.RawMessage{}
	for name, property := range n.Properties {
		if property != nil && property.Default != nil {
			fields[name] = property.Default
		}
	}
	_ = json.Unmarshal(n.Default, &fields) // A default that is absent, or no object, adds nothing.
	if len(fields) == 0 {
		return ""
	}
	text, _ := json.Marshal(fields) // Each value was read as JSON.
	return string(text)
}
