// Package health is the one judgement of an object's status, on which every command and the monitor
// agree. It joins freshness, readiness, the kind's schema, the catalogue and the user's profiles. It does no I/O.
package health

import (
	"time"

	"genstamp.io/genstamp/internal/core/catalogue"
	"genstamp.io/genstamp/internal/core/health/freshness"
	"genstamp.io/genstamp/internal/core/health/kindconfig"
	"genstamp.io/genstamp/internal/core/health/profile"
	"genstamp.io/genstamp/internal/core/health/readiness"
	"genstamp.io/genstamp/internal/core/object"
)

// IgnoreKey on an object, with a reason as its value, makes it plain data.
const IgnoreKey = "genstamp.io/ignore-status"

// Judge judges the objects of one kind. It is safe for concurrent use.
type Judge struct {
	kind     object.Kind
	config   kindconfig.Config
	builtIn  bool
	stamping Stamping
	pauses   []catalogue.Pause
	source   profile.Source
	profile  *profile.Profile // nil for most kinds
}

// New returns the judge of a kind, which should come with its Schema: from its CRD, or from kube.Client.Describe.
func New(config kindconfig.Config) *Judge {
	return newJudge(config, catalogued(config.Kind.Resource()))
}

func newJudge(config kindconfig.Config, known facts) *Judge {
	j := &Judge{
		kind: config.Kind, config: config, builtIn: !config.Kind.IsCustom(), stamping: NewStamping(config),
		pauses: known.pauses, source: config.Profile.Or(known.profile),
	}
	if j.builtIn {
		j.kind.Schema = object.BuiltInSchema(j.kind.Resource())
	}
	if j.source != (profile.Source{}) {
		j.profile = profile.Compile(j.source)
	}
	return j
}

// Kind returns the kind that j judges, with its Schema.
func (j *Judge) Kind() object.Kind { return j.kind }

// AllPlainData reports whether every object of the kind is plain data, so that none need be fetched.
func (j *Judge) AllPlainData() bool { return j.hasNoStatus() || j.source.Ignore == "true" }

// hasNoStatus yields to a profile, which may read any field.
func (j *Judge) hasNoStatus() bool { return j.kind.NoStatus && !j.profileReadsStatus() }

func (j *Judge) profileReadsStatus() bool {
	return j.source.Observed != "" || j.source.Ready != "" || j.source.Failed != ""
}

// Terms are what time adds to a judgement. With the zero value, nothing is pending.
type Terms struct {
	Now           time.Time     // for overrides that expire
	BehindFor     time.Duration // the age of the oldest unanswered change; BehindSince estimates it
	Grace         time.Duration
	StatusChanged bool // since the spec did
}

// Evidence is what shows that a readiness is about the present spec.
type Evidence int

// The kinds of evidence, weakest first.
const (
	NoEvidence    Evidence = iota
	StatusChanged          // the status was only seen to change
	// NamesGeneration is a current status, or a deciding condition of this generation. A built-in kind, such as a Job, may need neither.
	NamesGeneration
)

// Verdict is the judgement of one object.
type Verdict struct {
	freshness.Verdict

	// Resumed is the verdict that it would get if it were not suspended. For any other object it is the same.
	Resumed freshness.Verdict

	// Readiness is never ready, and failed only on a report of this generation, while the status is behind.
	Readiness readiness.Readiness
	// Reason and Message are the grounds for Readiness, in the controller's words. Print them through safetext.
	Reason, Message string
	Evidence        Evidence

	// Unreadable says that the status should tell how the object is doing, and that nobody can make it out. One that names
	// this generation, and has no conditions and no phase, has nothing more to tell.
	Unreadable bool
	PlainData  bool // nothing reports on it. It is unsupported, unless terminating, and ready
	Fault      bool
}

// NamesNoGeneration reports a status from which no generation can be read, and none is expected.
func (v Verdict) NamesNoGeneration() bool {
	return v.Resumed.State == freshness.Unsupported || v.Resumed.State == freshness.WrongType
}

// Judge returns the verdict on an object that j has read.
func (j *Judge) Judge(o object.Object, terms Terms) Verdict {
	fresh := freshness.Terms{Declared: j.declares(o), BehindFor: terms.BehindFor, Grace: terms.Grace}
	said := o.Reading
	v := Verdict{Verdict: freshness.Judge(o.Freshness, fresh), PlainData: said.PlainData, Readiness: said.Readiness, Reason: said.Reason, Message: said.Message}
	v.Resumed = v.Verdict
	if o.Suspended {
		o.Suspended = false
		v.Resumed = freshness.Judge(o.Freshness, fresh)
	}
	v.Fault = v.State.IsFault() && j.config.CountsFaults(terms.Now)
	v.Evidence = j.evidence(o, v.Resumed.State, terms)

	outdated := v.Resumed.State.IsBehind() || v.Resumed.State == freshness.Ahead
	switch {
	case o.Terminating:
		v.Readiness, v.Reason, v.Message = readiness.NotReady, "", "it is being deleted"
	case !outdated, v.Evidence == NamesGeneration, said.ProfileError:
	case said.Readiness == readiness.Ready, said.Readiness == readiness.Unknown:
		v.Readiness, v.Reason, v.Message = readiness.NotReady, "", ""
	default:
		v.Readiness = readiness.NotReady
	}
	mayTell := !j.builtIn && (said.Outline.HasConditionsOrPhase || v.Resumed.State != freshness.Current)
	v.Unreadable = v.Readiness == readiness.Unknown && (mayTell || said.ProfileError)
	return v
}

func (j *Judge) evidence(o object.Object, state freshness.State, terms Terms) Evidence {
	// Many controllers report trouble in a condition, and set status.observedGeneration only on success.
	presentTrouble := o.Generation != 0 && o.Reading.Generation == o.Generation && o.Reading.Readiness != readiness.Ready
	switch {
	case state == freshness.Current, presentTrouble && state != freshness.Ahead, j.builtIn && state == freshness.Unsupported:
		return NamesGeneration
	case terms.StatusChanged:
		return StatusChanged
	}
	return NoEvidence
}

// declares takes a field that is there for declared, if the schema is not known or a profile names the field.
func (j *Judge) declares(o object.Object) bool {
	return j.kind.Declared || o.ObservedGeneration != nil && (!j.kind.Known || j.source.Observed != "")
}

// BehindSince estimates when the oldest change was made that an object's status does not describe.
// A redeploy is passed over if the object was behind before it, so that it renews no grace period.
func (j *Judge) BehindSince(o object.Object) time.Time {
	if !o.Written.After(o.Edited) {
		return o.Written
	}
	if j.config.RedeployBumps {
		o.Generation--
	}
	if j.Judge(o, Terms{}).State.IsBehind() {
		return o.Edited
	}
	return o.Written
}
