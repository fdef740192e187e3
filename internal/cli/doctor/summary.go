package doctor

import (
	"bytes"
	"strings"

	"github.com/cespare/xxhash/v2"
	"github.com/go-json-experiment/json/jsontext"
	"k8s.io/apimachinery/pkg/labels"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/stamp"
)

// digests holds a digest of each annotation's value, as one value can be a whole manifest.
type digests map[string]uint64

// summary is what is kept of an object.
type summary struct {
	object.Ref
	uid        string
	generation int64
	owners     []string // UIDs

	controlled, terminating, hasSpec bool
	labels, namespaceLabels          labels.Set

	// annotations leaves out those that the spec also asks for, as under podAnnotations.
	annotations digests
	// podAnnotations is nil unless the object has a pod template.
	podAnnotations digests
}

func summarize(data []byte) (*summary, error) {
	doc, err := object.Decode(data)
	if err != nil {
		return nil, err
	}
	meta := doc.Metadata
	o := &summary{
		uid: meta.UID, generation: meta.Generation, controlled: doc.Object.Owned, terminating: doc.Object.Terminating,
		hasSpec: doc.Spec != nil, labels: meta.Labels, annotations: digest(meta.Annotations), podAnnotations: podAnnotations(doc.Spec),
	}
	o.Key = meta.Key
	for _, owner := range meta.Owners {
		o.owners = append(o.owners, owner.UID)
	}
	o.annotations.dropDeclared(doc.Spec)
	return o, nil
}

func digest(annotations map[string]string) digests {
	d := make(digests, len(annotations))
	for key, value := range annotations {
		d[key] = xxhash.Sum64String(value)
	}
	return d
}

// podAnnotations reads the pod template of a built-in workload, or of a custom one of the same shape.
func podAnnotations(spec object.Raw) digests {
	var workload struct {
		Template struct {
			Metadata object.Metadata `json:"metadata"`
			Spec     struct {
				Containers []struct{} `json:"containers"`
			} `json:"spec"`
		} `json:"template"`
		JobTemplate struct {
			Spec object.Raw `json:"spec"`
		} `json:"jobTemplate"`
	}
	spec.Into(&workload)
	switch {
	case len(workload.Template.Spec.Containers) > 0:
		return digest(workload.Template.Metadata.Annotations)
	case workload.JobTemplate.Spec != nil:
		return podAnnotations(workload.JobTemplate.Spec)
	default:
		return nil
	}
}

// dropDeclared removes the keys that a spec names under a field such as podAnnotations. A chart's
// common annotations are often in both places, and reach the pods with no copying.
func (d digests) dropDeclared(spec object.Raw) {
	for decoder := jsontext.NewDecoder(bytes.NewBuffer(spec)); len(d) > 0; {
		token, err := decoder.ReadToken()
		if err != nil {
			return
		}
		if token.Kind() != jsontext.KindString {
			continue
		}
		key := token.String()
		if _, found := d[key]; !found || strings.HasPrefix(key, stamp.KeyPrefix) {
			continue
		}
		field := decoder.StackPointer().Parent().LastToken()
		if strings.Contains(strings.ToLower(field), "annotations") {
			delete(d, key)
		}
	}
}

// genstampKeys returns the keys that are genstamp's.
func (d digests) genstampKeys() (keys []string) {
	for key := range d {
		if strings.HasPrefix(key, stamp.KeyPrefix) {
			keys = append(keys, key)
		}
	}
	return keys
}
