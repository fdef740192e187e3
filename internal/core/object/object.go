// Package object is the one model of a Kubernetes object, and of its kind.
package object

import (
	"cmp"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"genstamp.io/genstamp/internal/core/health/freshness"
	"genstamp.io/genstamp/internal/core/health/readiness"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/text/jsonscan"
)

// Freshness is what pkg/freshness judges an object by. The alias gives the field in Object a name of its own.
type Freshness = freshness.Object

// Object is all that is kept of an object: a few hundred bytes, whatever its size.
type Object struct {
	Key
	Freshness

	UID, ResourceVersion string
	CorrelationID        string
	StampedFor           string // the value of stamp.StampedForKey
	Redeploy             string // the value of stamp.RedeployKey
	DeploymentID         string // the value of stamp.DeploymentIDKey
	Owned                bool   // it has a controller owner
	ControllerUID        string
	StatusDigest         uint64 // shows a write to a status that names no generation

	Managed bool // it has managedFields, without which the times below are those of its creation
	Created time.Time
	// Written is the time of the present generation. After the first it is an estimate, the last write
	// outside status in managedFields: a new label moves it, and an apply that changes no field does not.
	Written time.Time
	// Edited is Written without genstamp's own writes, which are redeploys.
	Edited time.Time
	// StatusWritten is the last write to the status subresource that managedFields shows, or zero.
	StatusWritten time.Time

	// Identity and Reading depend on the configuration, and are set by a health.Judge.
	Identity
	Reading Reading
}

// Identity is what the webhook does to an object, and what the object is known by as a result.
type Identity struct {
	Treatment stamp.Treatment
	// ID is the correlation ID of a stamped object. Any other goes by its deployment-id, as a stamp on it is left over.
	ID string
	// Requests are the values of its request annotations, in order of precedence.
	Requests []string
}

// Reading is what an object's status says, before it is asked which generation it says it of.
type Reading struct {
	readiness.Result

	Outline      readiness.Outline // set only where the general rules find no readiness
	PlainData    bool
	ProfileError bool // the kind's profile failed on it, and Message says how
}

// Document is an object while its JSON is at hand. Keep only its Object, which shares no memory with that.
type Document struct {
	Object       Object
	JSON         []byte
	Metadata     Metadata
	Spec, Status Raw // within JSON
}

// Raw is a piece of JSON. One that is absent or null is nil.
type Raw []byte

// UnmarshalJSON copies the text, and never fails.
func (r *Raw) UnmarshalJSON(text []byte) error {
	if string(text) != "null" {
		*r = slices.Clone(text)
	}
	return nil
}

// Into fills a struct with those fields that have the types which it expects. A CRD may give any name any type.
func (r Raw) Into(fields any) {
	_ = json.Unmarshal(r, fields, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true), jsonv1.ReportErrorsWithLegacySemantics(true))
}

// Parse reads an object from JSON.
func Parse(data []byte) (Object, error) {
	d, err := Decode(data)
	return d.Object, err
}

// Decode is Parse for a caller that reads further.
func Decode(data []byte) (*Document, error) {
	d := &Document{JSON: data}
	fresh, err := freshness.Parse(data)
	r := jsonscan.NewReader(data)
	for name := range r.Members() {
		if !isSet(r) {
			continue
		}
		switch string(name) {
		case "metadata":
			d.Metadata.read(r)
		case "spec":
			d.Spec = r.Raw()
		case "status":
			d.Status = r.Raw()
		}
	}
	m := d.Metadata
	d.Object = Object{
		Key: m.Key, Freshness: fresh, UID: m.UID, ResourceVersion: m.ResourceVersion,
		CorrelationID: m.Annotations[stamp.IDKey], StampedFor: m.Annotations[stamp.StampedForKey],
		Redeploy: m.Annotations[stamp.RedeployKey], DeploymentID: m.Annotations[stamp.DeploymentIDKey],
		Owned: m.Controller().Controller, ControllerUID: m.Controller().UID, StatusDigest: xxhash.Sum64(d.Status),
		Managed: len(m.Writes) > 0, Created: m.Created, Written: m.Created, Edited: m.Created,
		StatusWritten: m.newest(time.Time{}, func(w Write) bool { return w.Subresource == "status" }).Time,
	}
	if m.Generation != 1 {
		isEdit := func(w Write) bool { return w.Subresource != "status" && w.Manager != stamp.FieldManager }
		d.Object.Written, d.Object.Edited = m.LastWrite().Time, m.newest(m.Created, isEdit).Time
	}
	return d, cmp.Or(err, r.Close())
}
