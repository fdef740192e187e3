// Package applier reads the objects that apply others, such as a Flux Kustomization or an Argo CD Application.
// They list what they applied in their own status, and set no owner references. The catalogue says which kinds they are.
package applier

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"genstamp.io/genstamp/internal/core/catalogue"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/text/glob"
)

// Status is what an applier says of its work. Its texts are the controller's: not safe to print as they are.
type Status struct {
	Objects []Listed
	// Alone is why Objects is empty although it may have applied some, so that it must be judged without them.
	Alone string
	// Labelled selects its objects while it has no list of them. Mostly it is zero.
	Labelled struct{ Namespace, Selector string }

	Present Attempt   // the revision that it is at, or is working on
	Past    []Attempt // those before it that it remembers, newest first

	// RepeatsSpec says that the status is about the present spec, as it holds a copy of it, although it names no generation.
	RepeatsSpec bool
	Suspended   bool
	// Holds is what keeps it from being ready although Present is applied, or "".
	Holds string
	// Blocked is what it waits for before its next try, such as a dependency, or "".
	Blocked string
	// ChecksHealth says that it has written the objects of Present, and waits or has waited in vain for their health.
	ChecksHealth bool

	mayOmit []string
	// sources has the present revision of each. A HelmRelease has none, as its revisions are not commits.
	sources map[branch]string
	// Of an Application: when it last asked for the newest revisions, and a time by which it had the present ones.
	asked, since time.Time

	// A Log sets these.

	recalled        []Attempt // those of its past that ended before the wait
	nothingIsComing bool      // its sources have had the time to bring one of those again
}

// MayOmit reports whether the applier can be told never to create an object of this kind, and lists it all the same.
func (s *Status) MayOmit(kind string) bool { return glob.Any(s.mayOmit, kind) }

// Listed names an object, which need not exist.
type Listed struct {
	Group, Version, Kind string // Version may be empty
	object.Key
}

// Ref returns the object's reference, whose kind is yet to be looked up.
func (l Listed) Ref() object.Ref {
	return object.Ref{Kind: object.Kind{Group: l.Group, Version: l.Version, Kind: l.Kind}, Key: l.Key}
}

// Attempt is an applier's work on one state of its sources.
type Attempt struct {
	Revisions []string // one for each source, and any other name for them, such as the commit behind an OCI artifact
	Stage     Stage
	Message   string // its error, whole; or what it is waiting for
}

// Stage is how far an attempt has come.
type Stage int

// The stages.
const (
	Applying Stage = iota
	Applied
	Failed // it may be tried again
)

const (
	elsewhere = "it applies to another cluster"
	unlisted  = "its status lists no objects"
)

var formats = map[string]func(*object.Document) *Status{
	"kustomization": readKustomization,
	"helmrelease":   readHelmRelease,
	"application":   readApplication,
}

// Is reports whether a kind is an applier. It needs only the kind's group and name.
func Is(kind object.Kind) bool {
	return slices.ContainsFunc(catalogue.AppliesObjects.Facts(), func(fact *catalogue.Fact) bool {
		return fact.Applier.Kind == kind.Kind && groupOf(fact) == kind.Group
	})
}

func groupOf(fact *catalogue.Fact) string {
	_, group, _ := strings.Cut(fact.Kinds[0], ".")
	return group
}

// Read returns an object's status as an applier, or nil if its kind is none.
func Read(kind object.Kind, d *object.Document) *Status {
	fact := catalogue.AppliesObjects.OfKind(kind.Resource())
	if fact == nil {
		return nil
	}
	status := formats[fact.Applier.Format](d)
	status.mayOmit = fact.Applier.MayOmit
	if status.Alone == unlisted && status.Labelled.Namespace != "" {
		status.Labelled.Selector = fact.Applier.NameKey + "=" + d.Metadata.Name
	}
	if status.Alone != "" {
		status.Objects = nil
	}
	return status
}

// Marks are what an applied object's own metadata says about appliers.
type Marks struct {
	AppliedBy *Listed // the applier that it names, or nil
	Frozen    bool    // an applier is told not to update it
	IgnoredBy string  // the kind of applier that is told that its health does not count, or ""
	// LeftBehind says that its owner keeps it only to go back to, so that neither it nor what it owns counts.
	LeftBehind bool
}

// MarksOf reads an object's labels and annotations.
func MarksOf(labels, annotations map[string]string) (marks Marks) {
	valueOf := func(key string) string { return cmp.Or(labels[key], annotations[key]) }
	for _, fact := range catalogue.AppliesObjects.Facts() {
		marks.Frozen = marks.Frozen || hasAny(fact.Applier.FrozenBy, valueOf)
		if hasAny(fact.Applier.IgnoredBy, valueOf) {
			marks.IgnoredBy = fact.Applier.Kind
		}
		marks.AppliedBy = cmp.Or(marks.AppliedBy, namedBy(fact, valueOf))
	}
	for _, fact := range catalogue.LeavesBehind.Facts() {
		marks.LeftBehind = marks.LeftBehind || hasAny(fact.Marks, valueOf)
	}
	return marks
}

func hasAny(marks catalogue.Marks, valueOf func(key string) string) bool {
	for key, values := range marks {
		if slices.ContainsFunc(values, func(value string) bool { return strings.EqualFold(value, valueOf(key)) }) {
			return true
		}
	}
	return false
}

// namedBy also reads Argo CD's form, [<namespace>_]<name>:<the object>. No name has either character.
func namedBy(fact *catalogue.Fact, valueOf func(key string) string) *Listed {
	name, _, _ := strings.Cut(valueOf(fact.Applier.NameKey), ":")
	key := object.Key{Namespace: cmp.Or(valueOf(fact.Applier.NamespaceKey), fact.Applier.Namespace), Name: name}
	if namespace, name, found := strings.Cut(name, "_"); found {
		key = object.Key{Namespace: namespace, Name: name}
	}
	if key.Name == "" || key.Namespace == "" {
		return nil
	}
	return &Listed{Group: groupOf(fact), Kind: fact.Applier.Kind, Key: key}
}

// attemptAt leaves out the revisions that a status does not have.
func attemptAt(stage Stage, message string, revisions ...string) Attempt {
	revisions = slices.DeleteFunc(slices.Clone(revisions), func(revision string) bool { return revision == "" })
	return Attempt{Revisions: revisions, Stage: stage, Message: message}
}
