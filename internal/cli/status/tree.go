package status

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"genstamp.io/genstamp/internal/cli/output"
	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/core/health/freshness"
	"genstamp.io/genstamp/internal/core/health/readiness"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/release"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/kube/survey"
	"genstamp.io/genstamp/internal/text/safetext"
)

const (
	longestUser = 80
	// maxOfAKind beneath one owner are shown. The hundredth Pod that cannot start says what the first did.
	maxOfAKind = 5
)

// tree returns the report for people: the tree, then a summary.
func (r *report) tree(now time.Time) string {
	if len(r.roots) == 0 {
		return ""
	}
	t := tree{now: now}
	for _, n := range r.roots {
		t.add(n, "", "", r.membershipNotes(n))
	}
	heading := []string{"NAMESPACE", "NAME", "STATE", "READINESS", "BY", "LAST WRITE", "NOTE"}
	if r.namespace != "" {
		heading = heading[1:]
		for i := range t.rows {
			t.rows[i] = t.rows[i][1:]
		}
	}
	text := output.Table(heading, t.rows) + "\n" + r.summary() + "\n"
	news := slices.DeleteFunc(slices.Clone(r.causes), func(c release.Cause) bool { return !c.IsNews })
	for _, cause := range news[:min(len(news), survey.MaxCauses)] {
		text += output.Cause("", cause.Text)
	}
	return text
}

type tree struct {
	now  time.Time
	rows [][]string
}

func (t *tree) add(n *release.Node, twig, indent string, moreNotes []string) {
	record := n.Snapshot.Record
	state, age := string(n.Verdict.State), output.Blank
	if needsNoGeneration(n) || state == "" {
		state = output.Blank
	}
	if written := record.LastWrite.Time; !written.IsZero() {
		age = duration.HumanDuration(max(0, t.now.Sub(written))) + " ago" // The two clocks may differ.
	}
	name := object.Ref{Kind: n.Ref.Kind, Key: object.Key{Name: n.Ref.Name}}.String()
	t.rows = append(t.rows, []string{
		cmp.Or(safetext.Line(n.Ref.Namespace), output.Blank), twig + name, state, string(n.Verdict.Readiness),
		output.Cell(record.DeployerOf(record.ID), longestUser), age, strings.Join(append(notes(n), moreNotes...), "; "),
	})

	shown, folded := fold(n.Children)
	for i, child := range shown {
		if i == len(shown)-1 && folded == 0 {
			t.add(child, indent+"└─ ", indent+"   ", nil)
		} else {
			t.add(child, indent+"├─ ", indent+"│  ", nil)
		}
	}
	if folded > 0 {
		t.rows = append(t.rows, []string{"", fmt.Sprintf("%s└─ and %d more", indent, folded)})
	}
}

// fold keeps the worst few of each kind, in their order.
func fold(children []*release.Node) (shown []*release.Node, folded int) {
	worstFirst := func(a, b *release.Node) int { return cmp.Compare(b.Worst().Outcome, a.Worst().Outcome) }
	rank, count := map[*release.Node]int{}, map[object.Kind]int{}
	for _, n := range slices.SortedStableFunc(slices.Values(children), worstFirst) {
		count[n.Ref.Kind]++
		rank[n] = count[n.Ref.Kind]
	}
	shown = slices.DeleteFunc(slices.Clone(children), func(n *release.Node) bool { return rank[n] > maxOfAKind })
	return shown, len(children) - len(shown)
}

// needsNoGeneration is true of plain data, of built-in kinds such as a Job, and of an applier whose status repeats its spec.
func needsNoGeneration(n *release.Node) bool {
	repeatsSpec := n.IsApplier() && n.Snapshot.Applier.RepeatsSpec
	return n.Verdict.State == freshness.Unsupported && (n.Verdict.PlainData || !n.Ref.Kind.IsCustom() || repeatsSpec)
}

func notes(n *release.Node) (notes []string) {
	v := n.Verdict
	if v.State != "" && v.State != freshness.Current && v.State != freshness.Terminating && !needsNoGeneration(n) {
		notes = append(notes, safetext.Line(strings.TrimPrefix(v.String(), string(v.State)+": ")))
	}
	why := cmp.Or(v.Message, v.Reason)
	aboutAnOlderSpec := v.Resumed.State.IsBehind() && v.Evidence != health.NamesGeneration
	if why != "" && v.Readiness != readiness.Ready && !aboutAnOlderSpec {
		notes = append(notes, safetext.Clip(why, output.LongestMessage))
	}
	if alone := n.Alone(); alone != "" {
		notes = append(notes, alone)
	}
	return notes
}

func (r *report) membershipNotes(root *release.Node) []string {
	record := root.Snapshot.Record
	id := safetext.Clip(record.ID, stamp.MaxIDLength)
	if r.isReplaced(root) {
		return []string{safetext.Clip(record.Replacement(r.id), output.LongestMessage) + r.byWhom(record)}
	}
	if record.LacksID() {
		return []string{"it has no correlation ID, though its kind is stamped"}
	}
	switch r.membershipOf(root) {
	case release.Unstamped:
		return []string{"the webhook did not stamp this write, so the ID is still " + id}
	case release.Superseded:
		return []string{"superseded by " + id + r.byWhom(record)}
	}
	return nil
}

// byWhom adds what the column BY does not say of a later write.
func (r *report) byWhom(record release.Record) string {
	later, earlier := record.DeployerOf(record.ID), record.DeployerOf(r.id)
	switch {
	case later == "" && record.LastWrite.Manager != "":
		return ", last written with " + safetext.Clip(record.LastWrite.Manager, longestUser)
	case earlier != "" && earlier != later:
		return fmt.Sprintf(", after %s deployed %s", safetext.Clip(earlier, longestUser), safetext.Line(r.id))
	}
	return ""
}
