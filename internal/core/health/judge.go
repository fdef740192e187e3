// Package health is the one judgement of an object's status, on which every command and the monitor
// agree. It joins freshness, readiness, the kind's schema, the catalogue and the user's profiles. It does no I/O.
package health

import (
	"time"

	"genstamp.io/genstamp/internal/core/catalogue"
	"genstamp.io/genstamp/internal/core/health/profile"
	"genstamp.io/genstamp/internal/core/health/readiness"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/pkg/config"
	"genstamp.io/genstamp/pkg/freshness"
)

// IgnoreKey on an object, with a reason as its value, makes it plain data.
const IgnoreKey = "genstamp.io/ignore-status"

// Judge judges the objects of one kind. It is safe for concurrent use.
type Judge struct {
	kind    object.Kind
	config  *config.Config
	builtIn bool
	pauses  []catalogue.Pause
	source  profile.Source
	profile *profile.Profile // nil for most kinds
}

// New returns the judge of a kind, which should come with its Schema: from its CRD, or from kube.Client.Describe.
func New(cfg *config.Config, kind object.Kind) *Judge {
	return newJudge(cfg, kind, catalogued(kind.Resource()))
}

func newJudge(cfg *config.Config, kind object.Kind, known facts) *Judge {
	j := &Judge{kind: kind, config: cfg, builtIn: !stamp.IsCustom(kind.Group), pauses: known.pauses}
	if j.builtIn {
		j.kind.Schema = object.BuiltInSchema(kind.Resource())
	}
	own := cfg.Status.ProfileOf(kind.Resource())
	j.source = profile.Source{Observed: own.Observed, Ready: own.Ready, Failed: own.Failed, Suspended: own.Suspended, Ignore: own.Ignore}.Or(known.profile)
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

// CountsFaults reports whether a faulty state is a fault for this kind, under status.faults.
func (j *Judge) CountsFaults(now time.Time) bool {
	return j.config.CountsFaults(j.kind.Resource(), now)
}

// Terms are what time adds to a judgement. With the zero value, nothing is pending.
type Terms struct {
	Now       time.Time     // for overrides that expire
	BehindFor time.Duration // the age of the oldest unanswered change; BehindSince estimates it
	Grace     time.Duration
}

// Verdict is the judgement of one object.
type Verdict struct {
	freshness.Verdict

	// Resumed is the verdict that it would get if it were not suspended. For any other object it is the same.
	Resumed freshness.Verdict

	// Readiness is never ready, and failed only on a report of this generation, while the status is behind.
	Readiness readiness.Readiness
	// Reason and Message are the grounds for Readiness, in the controller's words. Print them through safetext.
	Reason, Message string

	PlainData bool // nothing reports on it. It is unsupported, unless terminating, and ready
	Suspended bool
	Fault     bool
	// KnowsGeneration says that its status names a generation, or is expected to.
	KnowsGeneration bool
	// Verified says that Readiness is about the present spec: the status is current, the deciding
	// condition names this generation, or it is a built-in kind, such as a Job, that needs no generation.
	Verified bool
}

// Judge returns the verdict on an object that j.Parse has read.
func (j *Judge) Judge(o object.Object, terms Terms) Verdict {
	fresh := freshness.Terms{Declared: j.declares(o), BehindFor: terms.BehindFor, Grace: terms.Grace}
	said := o.Reading
	v := Verdict{
		Verdict: freshness.Judge(o.Object, fresh), PlainData: said.PlainData, Suspended: o.Suspended,
		Readiness: said.Readiness, Reason: said.Reason, Message: said.Message,
	}
	v.Resumed = v.Verdict
	if o.Suspended {
		o.Suspended = false
		v.Resumed = freshness.Judge(o.Object, fresh)
	}
	state := v.Resumed.State
	v.Fault = v.State.IsFault() && j.CountsFaults(terms.Now)
	v.KnowsGeneration = state != freshness.Unsupported && state != freshness.WrongType && (v.Observed != nil || fresh.Declared || o.Unanswered)
	outdated := state.IsBehind() || state == freshness.Ahead
	ofThisGeneration := said.Generation != 0 && said.Generation == o.Generation && state != freshness.Ahead
	v.Verified = state == freshness.Current || ofThisGeneration && said.Readiness != readiness.Ready || j.builtIn && state == freshness.Unsupported

	switch {
	case o.Terminating:
		v.Readiness, v.Reason, v.Message = readiness.NotReady, "", "it is being deleted"
	case !outdated, v.Verified, said.ProfileError:
	case said.Readiness == readiness.Ready, said.Readiness == readiness.Unknown:
		v.Readiness, v.Reason, v.Message = readiness.NotReady, "", ""
	default:
		v.Readiness = readiness.NotReady
	}
	return v
}

// declares takes a field that is there for declared, if the schema is not known or a profile names the field.
func (j *Judge) declares(o object.Object) bool {
	return j.kind.Declared || o.ObservedGeneration != nil && (!j.kind.Known || j.source.Observed != "")
}

// BehindSince estimates when the oldest change was made that an object's status does not describe.
// A redeployment is passed over if the object was behind before it, so that it renews no grace period.
func (j *Judge) BehindSince(o object.Object) time.Time {
	if !o.Written.After(o.Edited) {
		return o.Written
	}
	if j.redeployingRaisesGeneration() {
		o.Generation--
	}
	if j.Judge(o, Terms{}).State.IsBehind() {
		return o.Edited
	}
	return o.Written
}

func (j *Judge) redeployingRaisesGeneration() bool {
	if j.builtIn {
		return j.kind.Kind == "Deployment"
	}
	return j.config.Stamp.SettingsOf(j.kind.Resource()).GenerationBump
}
