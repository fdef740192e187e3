package handlers

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/bits"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"
	"github.com/google/uuid"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	kubejson "k8s.io/apimachinery/pkg/util/json"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/stamp"
)

// This file does the webhooks' work the plain way, on fully decoded objects, for the one-pass
// reader to be held against. It shares no code with the reader, the digest or the stamp.

type plainMetadata struct {
	Name              string            `json:"name"`
	GenerateName      string            `json:"generateName"`
	UID               string            `json:"uid"`
	Generation        int64             `json:"generation"`
	DeletionTimestamp any               `json:"deletionTimestamp"`
	Annotations       map[string]string `json:"annotations"`
	OwnerReferences   []struct {
		Controller bool `json:"controller"`
	} `json:"ownerReferences"`
}

func metadataOf(object document) (m plainMetadata, err error) {
	err = kubejson.Unmarshal(encode(object["metadata"]), &m)
	return m, err
}

func annotationsOf(object document) map[string]string {
	m, _ := metadataOf(object)
	return m.Annotations
}

func (m plainMetadata) owned() (owned bool) {
	for _, owner := range m.OwnerReferences {
		owned = owned || owner.Controller
	}
	return owned
}

// topLevel returns the desired state with its own keys.
func topLevel(object document) document {
	if object["spec"] != nil {
		object = document{"spec": object["spec"]}
	}
	rest := maps.Clone(object)
	maps.DeleteFunc(rest, func(key string, value any) bool {
		return value == nil || key == "metadata" || key == "status" || key == stamp.BumpField
	})
	return rest
}

func desiredState(object document) document { return pruned(object, false) }

func pruned(object document, emptyToo bool) document {
	rest := topLevel(object)
	for key, value := range rest {
		rest[key], _ = withoutOwnKeys(value, emptyToo)
	}
	return rest
}

func (w write) sendsWhatIsStored() bool {
	hasOwnKeys := func(object document) bool { return !reflect.DeepEqual(desiredState(object), topLevel(object)) }
	emptyToo := hasOwnKeys(w.object) != hasOwnKeys(w.old)
	return reflect.DeepEqual(pruned(w.object, emptyToo), pruned(w.old, emptyToo))
}

func holds(value any, text string) bool {
	switch value := value.(type) {
	case document:
		return holds(slices.Collect(maps.Values(value)), text)
	case []any:
		return slices.ContainsFunc(value, func(element any) bool { return holds(element, text) })
	}
	return value == text
}

// withoutOwnKeys also reports whether that has emptied an object.
func withoutOwnKeys(value any, emptyToo bool) (rest any, emptied bool) {
	switch value := value.(type) {
	case document:
		kept := document{}
		for key, member := range value {
			if rest, emptied := withoutOwnKeys(member, emptyToo); !emptied && !strings.HasPrefix(key, "genstamp.io/") && key != copyKey {
				kept[key] = rest
			}
		}
		return kept, (emptyToo || len(value) > 0) && len(kept) == 0
	case []any:
		kept := make([]any, len(value))
		for i, element := range value {
			kept[i], _ = withoutOwnKeys(element, emptyToo)
		}
		return kept, false
	}
	return value, false
}

func plainDigest(value any) (digest uint64) {
	mix := func(a, b uint64) uint64 {
		high, low := bits.Mul64(a^0x9e3779b97f4a7c15, b^0xc2b2ae3d27d4eb4f)
		return high ^ low
	}
	switch value := value.(type) {
	case string:
		return ^xxhash.Sum64String(value)
	case document:
		for key, member := range value {
			digest += mix(plainDigest(key), plainDigest(member))
		}
		return mix('{', digest)
	case []any:
		digest = '['
		for _, element := range value {
			digest = mix(digest, plainDigest(element))
		}
		return digest
	default:
		return xxhash.Sum64(encode(value))
	}
}

func stampedFor(generation int64, object document) string {
	return fmt.Sprintf("%d/%016x", generation, plainDigest(desiredState(object)))
}

func plainDerivedID(old plainMetadata) string {
	name := fmt.Sprintf("%s/%d/%s", old.UID, old.Generation, old.Annotations[stamp.IDKey])
	return uuid.NewSHA1(uuid.NewSHA1(uuid.NameSpaceDNS, []byte("genstamp.io")), []byte(name)).String()
}

func (w write) changesDesiredState() bool {
	old, _ := metadataOf(w.old)
	number, digest, _ := strings.Cut(old.Annotations[stamp.StampedForKey], "/")
	generation, err := strconv.ParseInt(number, 10, 64)
	stamped := err == nil && old.Generation <= generation && "0/"+digest == stampedFor(0, w.object)
	return !stamped && !w.sendsWhatIsStored()
}

var usable = regexp.MustCompile(`^[ -~]{1,128}$`).MatchString

func isRollback(sent, old plainMetadata) bool {
	record, hasRecord := sent.Annotations[stamp.StampedForKey]
	oldRecord, hadRecord := old.Annotations[stamp.StampedForKey]
	id := sent.Annotations[stamp.RedeployKey]
	number, _, _ := strings.Cut(record, "/")
	generation, _ := strconv.ParseInt(number, 10, 64)
	secondPass := sent.Annotations[stamp.IDKey] == id && generation == old.Generation+1
	return hasRecord && (!hadRecord || record != oldRecord) && usable(id) && id != old.Annotations[stamp.IDKey] && !secondPass
}

// plainStamp returns the annotations and the bump field that a write should end with.
func plainStamp(w write, randomID string) (annotations map[string]string, bump any) {
	sent, _ := metadataOf(w.object)
	old, _ := metadataOf(w.old)
	annotations, bump = map[string]string{}, w.object[stamp.BumpField]
	maps.Copy(annotations, sent.Annotations)
	if sent.DeletionTimestamp != nil || old.DeletionTimestamp != nil || sent.owned() && w.old == nil {
		return annotations, bump
	}
	if bump == nil {
		bump = w.old[stamp.BumpField]
	}

	keys := []string{stamp.RedeployKey, stamp.DeploymentIDKey, requestKey}
	if sent.owned() {
		keys = keys[:1]
	}
	derived, id, requested := plainDerivedID(old), "", false
	if w.old != nil && !sent.owned() && w.changesDesiredState() && isRollback(sent, old) {
		keys = keys[1:]
	}
	for _, key := range keys {
		value, has := sent.Annotations[key]
		if before, had := old.Annotations[key]; !requested && has && (!had || before != value) {
			id, requested = value, true
		}
	}
	sentID, hasID := sent.Annotations[stamp.IDKey]
	oldID, hadID := old.Annotations[stamp.IDKey]
	mirrored := holds(topLevel(w.object), sentID)
	record := func(generation int64) {
		number, _, _ := strings.Cut(annotations[stamp.StampedForKey], "/")
		if recorded, _ := strconv.ParseInt(number, 10, 64); !mirrored || annotations[stamp.IDKey] != sentID || recorded != generation {
			annotations[stamp.StampedForKey] = stampedFor(generation, w.object)
		}
	}
	issue := func(generation int64) {
		annotations[stamp.IDKey], annotations[copyKey] = id, id
		record(generation)
	}
	putBack := func(key string) {
		delete(annotations, key)
		if value, had := old.Annotations[key]; had {
			annotations[key] = value
		}
	}
	raise := func() {
		if w.group == "apps" {
			return
		}
		if bump = id; w.old[stamp.BumpField] == id {
			bump = derived
		}
	}

	switch {
	case w.old == nil && usable(sentID):
		record(1)
	case w.old == nil:
		if !usable(id) {
			id = randomID
		}
		issue(1)
	case sent.owned():
		if !usable(id) {
			id = derived
		}
		if requested {
			raise()
		}
	case requested || w.changesDesiredState() || w.user == redeployer && !w.dryRun:
		if !usable(id) || id == oldID {
			id = derived
		}
		if issue(old.Generation + 1); !w.changesDesiredState() {
			raise()
		}
	case hadID && !hasID:
		putBack(stamp.IDKey)
		putBack(stamp.StampedForKey)
		_, hasCopy := annotations[copyKey]
		if oldCopy, hadCopy := old.Annotations[copyKey]; !hasCopy && hadCopy && oldCopy == oldID {
			putBack(copyKey)
		}
	case sentID == derived && mirrored:
	case sentID == derived:
		putBack(stamp.IDKey)
		putBack(stamp.StampedForKey)
		if annotations[copyKey] == derived {
			putBack(copyKey)
		}
		if w.object[stamp.BumpField] == derived {
			bump = w.old[stamp.BumpField]
		}
	case w.sendsWhatIsStored():
	case sentID == oldID && hasID == hadID:
		putBack(stamp.StampedForKey)
	default:
		annotations[stamp.StampedForKey] = stampedFor(old.Generation+1, w.object)
	}
	return annotations, bump
}

// plainCRD decodes a CRD into Kubernetes' own types, and takes from them what the rules need.
func plainCRD(sent document) (*object.CRD, error) {
	if sent == nil {
		return nil, nil
	}
	var full apiextensionsv1.CustomResourceDefinition
	if err := kubejson.Unmarshal(encode(sent), &full); err != nil {
		return nil, err
	}
	crd := &object.CRD{Name: full.Name, ExemptReason: full.Annotations[object.ExemptAnnotation], Terminating: full.DeletionTimestamp != nil}
	spec, _ := sent["spec"].(document)
	if versions, present := spec["versions"]; present {
		crd.RawVersions = encode(versions)
	}
	for _, v := range full.Spec.Versions {
		version := object.Version{Name: v.Name, Served: v.Served, Storage: v.Storage, StatusSubresource: v.Subresources != nil && v.Subresources.Status != nil}
		if v.Schema != nil && v.Schema.OpenAPIV3Schema != nil {
			_, version.HasSpec = v.Schema.OpenAPIV3Schema.Properties["spec"]
			version.OpaqueRoot = isOpaque(*v.Schema.OpenAPIV3Schema)
			if status, declared := v.Schema.OpenAPIV3Schema.Properties["status"]; declared {
				version.Status = plainStatus(status)
			}
		}
		crd.Versions = append(crd.Versions, version)
	}
	return crd, nil
}

func isOpaque(schema apiextensionsv1.JSONSchemaProps) bool {
	return schema.XPreserveUnknownFields != nil && *schema.XPreserveUnknownFields
}

func plainStatus(schema apiextensionsv1.JSONSchemaProps) *object.Status {
	status := &object.Status{Opaque: isOpaque(schema)}
	var initial map[string]json.RawMessage
	if schema.Default != nil && json.Unmarshal(schema.Default.Raw, &initial) == nil {
		value := initial["observedGeneration"]
		status.HasDefault, status.DefaultHoldsField = true, value != nil && string(value) != "null"
	}
	for name, p := range schema.Properties {
		if name == "observedGeneration" {
			status.Field = &object.Field{Type: p.Type, IntOrString: p.XIntOrString, HasDefault: p.Default != nil, Minimum: p.Minimum, ExclusiveMinimum: p.ExclusiveMinimum}
			continue
		}
		status.OtherFields = append(status.OtherFields, name)
		if name == "conditions" && p.Items != nil && p.Items.Schema != nil {
			_, status.InConditions = p.Items.Schema.Properties["observedGeneration"]
		}
	}
	return status
}
