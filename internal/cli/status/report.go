package status

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"genstamp.io/genstamp/internal/cli"
	"genstamp.io/genstamp/internal/cli/output"
	"genstamp.io/genstamp/internal/core/release"
	"genstamp.io/genstamp/internal/text/safetext"
)

// report is how the objects of one ID are doing, or one object that was named.
type report struct {
	asked      string
	id         string // empty if an object was named
	namespace  string
	roots      []*release.Result
	missing    error // what to say if there is no root
	gaps       release.Gaps
	incomplete error // why a root may have been missed
	cause      string
	notes      []string
}

// judge takes the roots that are there. One that could not be read is an error.
func (r *report) judge(forest release.Forest, now time.Time) error {
	for _, n := range forest.Roots {
		if n.Problem != nil || !n.Answered {
			return fmt.Errorf("reading %s: %w", n.Ref.Kind.Resource(), cmp.Or(n.Problem, release.ErrUnanswered))
		}
	}
	forest.Roots = slices.DeleteFunc(forest.Roots, func(n *release.Node) bool { return n.Snapshot == nil })
	judged, _ := release.Judge(forest, release.Overview, release.Memory{}, now)
	r.roots, r.gaps, r.cause, r.notes = judged.Roots, r.gaps.And(judged.Gaps), judged.Cause(), judged.Notes
	return nil
}

// result is the command's.
func (r *report) result() error {
	switch {
	case len(r.roots) == 0:
		return r.missing
	case r.counts().worst().IsBad():
		return cli.ErrFindings
	case r.incomplete != nil:
		return fmt.Errorf("part of the release may be missed: %w", r.incomplete)
	case !r.counts().worst().Passes():
		return errors.New("cannot tell how the release went")
	}
	return nil
}

func (r *report) membershipOf(root *release.Result) release.Membership {
	if r.id == "" {
		return release.Member
	}
	return root.Snapshot.Record.MembershipOf(r.id)
}

func isReplaced(root *release.Result) bool {
	return root.Outcome == release.Replaced || root.Outcome == release.RolledBack
}

// counts holds the number of roots with each outcome.
type counts map[release.Outcome]int

func (r *report) counts() counts {
	c := counts{}
	for _, n := range r.roots {
		switch n.Outcome {
		case release.Skipped: // Plain data is done once it is there.
			c[release.Done]++
		case release.Undecidable:
			c[release.Unknown]++
		default:
			c[n.Outcome]++
		}
	}
	return c
}

func (c counts) worst() release.Outcome { return slices.Max(slices.Collect(maps.Keys(c))) }

func (c counts) String() string {
	var parts []string
	for _, outcome := range slices.Sorted(maps.Keys(c)) {
		parts = append(parts, fmt.Sprintf("%d %s", c[outcome], outcome))
	}
	return strings.Join(parts, ", ")
}

func (r *report) warnings() (lines []string) {
	if warning := r.gaps.Warning(); warning != "" {
		lines = append(lines, warning)
	}
	for _, n := range r.roots {
		if n.Snapshot.Record.Damaged {
			lines = append(lines, release.DamageWarning(n.Ref))
		}
	}
	return append(lines, r.notes...)
}

func (r *report) summary() string {
	superseded := 0
	for _, n := range r.roots {
		if r.membershipOf(n) == release.Superseded && !isReplaced(n) {
			superseded++
		}
	}
	summary := fmt.Sprintf("%s in %s: %s.", r.asked, output.Scope(r.namespace), r.counts())
	if superseded > 0 {
		summary += fmt.Sprintf(" %d superseded since.", superseded)
	}
	return safetext.Line(summary)
}
