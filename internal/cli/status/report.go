package status

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"genstamp.io/genstamp/internal/cli"
	"genstamp.io/genstamp/internal/cli/output"
	"genstamp.io/genstamp/internal/core/release"
	"genstamp.io/genstamp/internal/kube/survey"
	"genstamp.io/genstamp/internal/text/safetext"
)

// report is how the objects of one ID are doing, or one object that was named.
type report struct {
	asked     string
	id        string // empty if an object was named
	namespace string
	roots     []*release.Node
	missing   error // what to say if there is no root
	unlisted  survey.Unlisted
	causes    []release.Cause // of each root
}

// followAppliers adds what they list, which may lie outside the namespace that was searched.
func (r *report) followAppliers(ctx context.Context, reader *survey.Reader) error {
	if !slices.ContainsFunc(release.All(r.roots), (*release.Node).IsApplier) {
		return nil
	}
	unlisted, err := reader.Grow(ctx, survey.Everything, r.roots)
	r.unlisted.Add(unlisted)
	return err
}

func (r *report) findCauses(ctx context.Context, reader *survey.Reader) {
	var places []int
	var culprits []*release.Node
	for i, root := range r.roots {
		if worst := root.Worst(); !worst.Outcome.Passes() && !r.isReplaced(root) {
			places, culprits = append(places, i), append(culprits, worst)
		}
	}
	r.causes = make([]release.Cause, len(r.roots))
	for n, cause := range reader.Causes(ctx, culprits) {
		r.causes[places[n]] = cause
	}
}

// result is the command's.
func (r *report) result() error {
	switch {
	case len(r.roots) == 0:
		return r.missing
	case !r.counts().worst().Passes():
		return cli.ErrFindings
	}
	return nil
}

func (r *report) membershipOf(root *release.Node) release.Membership {
	if r.id == "" {
		return release.Member
	}
	return root.Snapshot.Record.MembershipOf(r.id)
}

func (r *report) isReplaced(root *release.Node) bool {
	return r.id != "" && root.Snapshot.Record.IsReplaced(r.id)
}

// counts holds the number of roots with each outcome.
type counts map[release.Outcome]int

func (r *report) counts() counts {
	c := counts{}
	for _, n := range r.roots {
		c[n.OutcomeFor(r.id)]++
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
	if warning := r.unlisted.Warning(); warning != "" {
		lines = append(lines, warning)
	}
	for _, n := range r.roots {
		if n.Snapshot.Record.Damaged {
			lines = append(lines, release.DamageWarning(n.Ref))
		}
		if warning := n.CopyWarning(); warning != "" {
			lines = append(lines, warning)
		}
	}
	return lines
}

func (r *report) summary() string {
	superseded := 0
	for _, n := range r.roots {
		if r.membershipOf(n) == release.Superseded && !r.isReplaced(n) {
			superseded++
		}
	}
	summary := fmt.Sprintf("%s in %s: %s.", r.asked, output.Scope(r.namespace), r.counts())
	if superseded > 0 {
		summary += fmt.Sprintf(" %d superseded since.", superseded)
	}
	return safetext.Line(summary)
}
