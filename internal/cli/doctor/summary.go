package doctor

import (
	"bytes"
	"iter"
	"strings"

	"github.com/cespare/xxhash/v2"
	"github.com/go-json-experiment/json/jsontext"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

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
	reachesWebhook                   bool
	labels, namespaceLabels          labels.Set
	specManagers                     []string
	specFields                       uint64 // a digest of the names at the top of the spec

	// annotations leaves out those that the spec also asks for, as under podAnnotations.
	annotations digests
	// podAnnotations is nil unless the object has a pod template, or is a Pod.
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
	o.Key, o.specFields = meta.Key, digestOfNames(doc.Spec)
	o.specManagers = stamp.Parse(data).SpecManagers()
	o.owners = meta.OwnerUIDs()
	o.annotations.dropDeclared(doc.Spec)
	return o, nil
}

// summarizePod returns nil unless a custom resource owns the Pod. A workload's template speaks for the others.
func summarizePod(data []byte) (*summary, error) {
	meta, err := object.ParseMetadata(data)
	o := &summary{uid: meta.UID, podAnnotations: digest(meta.Annotations)}
	o.Key = meta.Key
	for _, owner := range meta.Owners {
		if stamp.IsCustom(schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).Group) {
			o.owners = append(o.owners, owner.UID)
		}
	}
	if len(o.owners) == 0 {
		return nil, err
	}
	return o, err
}

// holdsKeys reports whether the object has an annotation of genstamp's.
func (o *summary) holdsKeys() bool {
	for key := range o.annotations {
		if strings.HasPrefix(key, stamp.KeyPrefix) {
			return true
		}
	}
	return false
}

func digestOfNames(spec object.Raw) (sum uint64) {
	var members map[string]object.Raw
	spec.Into(&members)
	for name := range members {
		sum += xxhash.Sum64String(name)
	}
	return sum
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

func (d digests) has(key string) bool {
	_, found := d[key]
	return found
}

// dropDeclared removes the keys that a spec names under a field such as podAnnotations. A chart's
// common annotations are often in both places, and reach the pods with no copying.
func (d digests) dropDeclared(spec object.Raw) {
	if len(d) == 0 {
		return
	}
	for text, place := range textsOf(spec) {
		if !d.has(text) || strings.HasPrefix(text, stamp.KeyPrefix) {
			continue
		}
		field := place().Parent().LastToken()
		if strings.Contains(strings.ToLower(field), "annotations") {
			delete(d, text)
		}
	}
}

// textsOf yields each name and each string of a spec, with a function that says where it is.
func textsOf(spec object.Raw) iter.Seq2[string, func() jsontext.Pointer] {
	return func(yield func(string, func() jsontext.Pointer) bool) {
		decoder := jsontext.NewDecoder(bytes.NewBuffer(spec))
		place := decoder.StackPointer
		for {
			token, err := decoder.ReadToken()
			if err != nil || token.Kind() == jsontext.KindString && !yield(token.String(), place) {
				return
			}
		}
	}
}
