package status

import (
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

// report is how the objects of one ID are doing.
type report struct {
	id, namespace string
	roots         []*release.Node
	unlisted      survey.Unlisted
}

// result is the command's.
func (r *report) result() error {
	switch {
	case len(r.roots) == 0:
		return survey.NoSuchID(r.id, r.namespace)
	case slices.ContainsFunc(r.roots, func(n *release.Node) bool { return !r.outcomeOf(n).Passes() }):
		return cli.ErrFindings
	}
	return nil
}

func (r *report) membershipOf(root *release.Node) release.Membership {
	return root.Snapshot.Record.MembershipOf(r.id)
}

func (r *report) outcomeOf(root *release.Node) release.Outcome {
	if r.membershipOf(root) == release.Unstamped {
		return max(root.Overall(), release.Unverified)
	}
	return root.Overall()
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
	counts, superseded := map[release.Outcome]int{}, 0
	for _, n := range r.roots {
		counts[r.outcomeOf(n)]++
		if r.membershipOf(n) == release.Superseded {
			superseded++
		}
	}
	var parts []string
	for _, outcome := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%d %s", counts[outcome], outcome))
	}
	summary := fmt.Sprintf("%s in %s: %s.", r.id, output.Scope(r.namespace), strings.Join(parts, ", "))
	if superseded > 0 {
		summary += fmt.Sprintf(" %d superseded since.", superseded)
	}
	return safetext.Line(summary)
}
