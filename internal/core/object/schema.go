package object

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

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

// readSchema reads the OpenAPI schema of a whole object.
func readSchema(r *jsonscan.Reader) Schema {
	var status *schemaNode
	open := false
	for name := range r.Members() {
		switch string(name) {
		case preserveUnknown:
			open = r.Bool()
		case "properties":
			r.Member("status", func() { status = new(readSchemaNode(r, true)) })
		}
	}
	if status == nil {
		return Schema{Known: true, NoStatus: !open}
	}
	return Schema{
		Known: true, Declared: status.declares, DeclaredBelow: status.declaresInList,
		NoStatus: !status.hasRoom, DefaultStatus: status.defaulted(),
	}
}

// schemaNode is the schema of status, or of a value below it.
type schemaNode struct {
	hasRoom        bool // it is no object without properties, of which pruning would leave nothing
	declares       bool // one of its own properties is observedGeneration
	declaresInList bool // so is one of the entries of a list at or below it
	ownDefault     json.RawMessage
	fieldDefaults  map[string]json.RawMessage
}

func readSchemaNode(r *jsonscan.Reader, isStatus bool) (n schemaNode) {
	if r.Peek() != jsontext.KindBeginObject { // JSON Schema also allows true, and a list of schemas.
		return n
	}
	for name := range r.Members() {
		switch string(name) {
		case "type":
			n.hasRoom = r.Text() != "object" || n.hasRoom
		case preserveUnknown, "$ref", "allOf":
			n.hasRoom = true
		case "default":
			n.ownDefault = r.Raw()
		case "items":
			entry := readSchemaNode(r, false)
			n.declaresInList = n.declaresInList || entry.declares || entry.declaresInList
		case "additionalProperties":
			n.hasRoom, n.declaresInList = true, readSchemaNode(r, false).declaresInList || n.declaresInList
		case "properties":
			n.readProperties(r, isStatus)
		}
	}
	return n
}

func (n *schemaNode) readProperties(r *jsonscan.Reader, isStatus bool) {
	for name := range r.Members() {
		property := readSchemaNode(r, false)
		n.hasRoom = true
		n.declares = n.declares || string(name) == generationField
		n.declaresInList = n.declaresInList || property.declaresInList
		if isStatus && property.ownDefault != nil {
			if n.fieldDefaults == nil {
				n.fieldDefaults = map[string]json.RawMessage{}
			}
			n.fieldDefaults[string(name)] = property.ownDefault
		}
	}
}

// defaulted returns the node's default, completed by those of its properties.
func (n *schemaNode) defaulted() string {
	fields := map[string]json.RawMessage{}
	maps.Copy(fields, n.fieldDefaults)
	_ = json.Unmarshal(n.ownDefault, &fields) // A default that is absent, or no object, adds nothing.
	if len(fields) == 0 {
		return ""
	}
	text, _ := json.Marshal(fields) // Each value was read as JSON.
	return string(text)
}

// ReadSchema reads the OpenAPI schema of a whole object.
func ReadSchema(r *jsonscan.Reader) Schema { return readSchema(r) }
