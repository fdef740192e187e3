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
	"genstamp.io/genstamp/internal/text/safetext"
)

const (
	longestUser = 80
	// maxOfAKind beneath one owner are shown. The hundredth Pod that cannot start says what the first did.
	maxOfAKind = 5
	maxCauses  = 20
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
	explained := slices.DeleteFunc(slices.Clone(r.roots), func(n *release.Result) bool { return !n.Cause.IsNews })
	for _, n := range explained[:min(len(explained), maxCauses)] {
		text += output.Cause("", n.Cause.String())
	}
	return text
}

type tree struct {
	now  time.Time
	rows [][]string
}

func (t *tree) add(n *release.Result, twig, indent string, moreNotes []string) {
	record := recordOf(n)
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

	shown, folded := fold(shownBeneath(n))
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
func fold(children []*release.Result) (shown []*release.Result, folded int) {
	worstFirst := func(a, b *release.Result) int { return cmp.Compare(b.Outcome, a.Outcome) }
	rank, count := map[*release.Result]int{}, map[object.Kind]int{}
	for _, n := range slices.SortedStableFunc(slices.Values(children), worstFirst) {
		count[n.Ref.Kind]++
		rank[n] = count[n.Ref.Kind]
	}
	shown = slices.DeleteFunc(slices.Clone(children), func(n *release.Result) bool { return rank[n] > maxOfAKind })
	return shown, len(children) - len(shown)
}

// needsNoGeneration is true of plain data, of built-in kinds such as a Job, and of an applier whose status repeats its spec.
func needsNoGeneration(n *release.Result) bool {
	repeatsSpec := n.Applier() != nil && n.Applier().RepeatsSpec
	return n.Verdict.State == freshness.Unsupported && (n.Verdict.PlainData || !n.Ref.Kind.IsCustom() || repeatsSpec)
}

func notes(n *release.Result) (notes []string) {
	v := n.Verdict
	if v.State != "" && v.State != freshness.Current && v.State != freshness.Terminating && !needsNoGeneration(n) {
		notes = append(notes, safetext.Line(strings.TrimPrefix(v.String(), string(v.State)+": ")))
	}
	aboutAnOlderSpec := v.Resumed.State.IsBehind() && v.Evidence != health.NamesGeneration
	note := func(text string) { notes = append(notes, safetext.Clip(text, output.LongestMessage)) }
	switch why := cmp.Or(v.Message, v.Reason); {
	case n.IsAboutApplying():
		note(n.Reason.String())
	case n.Cause.IsNews && n.Cause.Of == n.Ref:
		note(n.Cause.Describe())
	case n.Cause.IsNews && podOf(n) != nil: // Its claim has no row.
		note(n.Cause.String())
	case n.Snapshot == nil, n.IsAboutPods() && v.Readiness == readiness.Ready, v.Unreadable, n.Outcome.Passes() && v.Readiness == readiness.NotReady:
		note(n.Reason.String())
	case why != "" && v.Readiness != readiness.Ready && !aboutAnOlderSpec:
		note(why)
	}
	if restarts := restartsOf(n); restarts > 0 {
		note(output.Count(restarts, "restart"))
	}
	return notes
}

func (r *report) membershipNotes(root *release.Result) []string {
	record := root.Snapshot.Record
	id := safetext.Clip(record.ID, stamp.MaxIDLength)
	if isReplaced(root) {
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
