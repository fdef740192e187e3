// Package audit judges every object of a cluster, or of some files, once, and reports those whose status is not to be trusted,
// or says that they are not ready.
package audit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"genstamp.io/genstamp/internal/cli/output"
	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/core/health/freshness"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/text/safetext"
	"genstamp.io/genstamp/pkg/config"
)

// Options say what to audit and what to keep.
type Options struct {
	Namespace string   // empty is all
	Kinds     []string // as the user named them; empty is all
	Selector  string
	Grace     time.Duration
	All       bool // keep the healthy objects too
	Config    *config.Config
}

// Report is the result of an audit, by kind.
type Report struct {
	Options Options
	Kinds   []*KindReport

	saved bool // the objects came from files
}

// KindReport is what was found among the objects of one kind.
type KindReport struct {
	Kind     object.Kind
	Enforced bool // otherwise nothing is a fault
	Rows     []output.Row
	Unready  []output.Row // those that are current and not ready, which is no fault
	Counts   map[freshness.State]int
	Err      error // the list failed, so Rows and Counts may be partial

	options  Options
	evidence evidence
}

func newKindReport(kind object.Kind, options Options, now time.Time) *KindReport {
	return &KindReport{Kind: kind, Enforced: options.Config.CountsFaults(kind.Resource(), now), Counts: map[freshness.State]int{}, options: options}
}

func (k *KindReport) add(j *health.Judge, o object.Object, now time.Time) {
	since := j.BehindSince(o)
	age := max(now.Sub(since), 0)
	verdict := j.Judge(o, health.Terms{Now: now, BehindFor: age, Grace: k.options.Grace})
	k.Counts[verdict.State]++
	k.evidence.add(o, verdict, since, now, k.options.Grace)
	isListed := verdict.State.IsFault() || o.Reading.ProfileError || k.options.All
	isUnready := health.IsUnready(verdict.State, verdict.Readiness)
	if !isListed && !isUnready {
		return
	}
	if !verdict.State.IsBehind() || since.IsZero() {
		age = 0
	}
	row := output.NewRow(object.Ref{Kind: k.Kind, Key: o.Key}, o, verdict)
	row.Lateness = &output.Lateness{Fault: verdict.Fault, BehindSeconds: int64(age.Seconds()), BehindFor: age}
	if isListed {
		k.Rows = append(k.Rows, row)
	}
	if isUnready {
		k.Unready = append(k.Unready, row)
	}
}

func (k *KindReport) count(fits func(freshness.State) bool) (n int) {
	for state, count := range k.Counts {
		if fits(state) {
			n += count
		}
	}
	return n
}

func (r *Report) sort() {
	slices.SortFunc(r.Kinds, func(a, b *KindReport) int {
		return cmp.Or(cmp.Compare(a.Kind.Group, b.Kind.Group), cmp.Compare(a.Kind.Kind, b.Kind.Kind))
	})
	byName := func(a, b output.Row) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	}
	for _, k := range r.Kinds {
		slices.SortFunc(k.Rows, byName)
		slices.SortFunc(k.Unready, byName)
	}
}

// Faults returns the number of objects at fault.
func (r *Report) Faults() (n int) {
	for _, k := range r.Kinds {
		if k.Enforced {
			n += k.count(freshness.State.IsFault)
		}
	}
	return n
}

// Unlisted returns the kinds that could not be listed.
func (r *Report) Unlisted() []*KindReport {
	return slices.DeleteFunc(slices.Clone(r.Kinds), func(k *KindReport) bool { return k.Err == nil })
}

// Incomplete returns why kinds could not be listed, or nil. The forbidden ones, which may be hundreds, share a line.
func (r *Report) Incomplete() error {
	const maxNamed = 5
	var problems []error
	var forbidden []string
	for _, k := range r.Unlisted() {
		if apierrors.IsForbidden(k.Err) {
			forbidden = append(forbidden, k.Kind.Resource())
		} else {
			problems = append(problems, fmt.Errorf("cannot list %s: %w", k.Kind.Resource(), k.Err))
		}
	}
	if len(forbidden) > 0 {
		problems = append(problems, fmt.Errorf("cannot list %s: forbidden; to audit only the kinds that you may list, name them", safetext.FirstOf(forbidden, maxNamed)))
	}
	return errors.Join(problems...)
}
