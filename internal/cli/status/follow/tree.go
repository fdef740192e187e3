package follow

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"genstamp.io/genstamp/internal/core/health/readiness"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/internal/text/safetext"
	"genstamp.io/genstamp/pkg/freshness"
)

const (
	blank          = "-"
	longestUser    = 80
	longestMessage = 160
	// mostOfAKind beneath one owner are shown. The hundredth Pod that cannot start says what the first did.
	mostOfAKind = 5
)

// WriteTree writes the report for people: the tree, then a summary.
func (r *Report) WriteTree(w io.Writer, now time.Time) error {
	if r.Empty() {
		return nil
	}
	t := tree{id: r.id, now: now, withNamespace: r.namespace == ""}
	t.add("NAMESPACE", "NAME", "STATE", "READINESS", "BY", "LAST WRITE", "NOTE")
	for _, n := range r.objects {
		t.addNode(n, "", "")
	}
	return writeTable(w, append(t.rows, "", r.summary()))
}

// writeTable aligns rows of cells that are separated by tabs.
func writeTable(w io.Writer, rows []string) error {
	var aligned, trimmed strings.Builder
	table := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, strings.Join(rows, "\n"))
	_ = table.Flush() // A Builder does not fail.
	for line := range strings.Lines(aligned.String()) {
		trimmed.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	_, err := io.WriteString(w, trimmed.String())
	return err
}

type tree struct {
	id            string
	now           time.Time
	withNamespace bool
	rows          []string
}

func (t *tree) add(namespace string, cells ...string) {
	if t.withNamespace {
		cells = slices.Insert(cells, 0, namespace)
	}
	t.rows = append(t.rows, strings.Join(cells, "\t"))
}

func (t *tree) addNode(n node, twig, indent string) {
	state, age := string(n.verdict.State), blank
	if n.needsNoGeneration() {
		state = blank
	}
	if !n.Written.IsZero() {
		age = duration.HumanDuration(max(0, t.now.Sub(n.Written))) + " ago" // The two clocks may differ.
	}
	t.add(
		cmp.Or(safetext.Line(n.Namespace), blank), twig+kube.Ref{Kind: n.Kind, Key: kube.Key{Name: n.Name}}.String(),
		state, string(n.verdict.Readiness), cmp.Or(safetext.Clip(n.deployerOf(n.correlationID), longestUser), blank), age,
		strings.Join(n.notes(t.id), "; "),
	)

	shown, folded := fold(n.children)
	for i, child := range shown {
		if i == len(shown)-1 && folded == 0 {
			t.addNode(child, indent+"└─ ", indent+"   ")
		} else {
			t.addNode(child, indent+"├─ ", indent+"│  ")
		}
	}
	if folded > 0 {
		t.add("", fmt.Sprintf("%s└─ and %d more", indent, folded), "", "", "", "", "")
	}
}

// fold keeps the worst few of each kind, in their order.
func fold(children []node) (shown []node, folded int) {
	kept, count := map[kube.Ref]bool{}, map[kube.Kind]int{}
	for _, n := range slices.SortedStableFunc(slices.Values(children), func(a, b node) int { return cmp.Compare(b.overall(), a.overall()) }) {
		count[n.Kind]++
		kept[n.Ref] = count[n.Kind] <= mostOfAKind
	}
	shown = slices.DeleteFunc(slices.Clone(children), func(n node) bool { return !kept[n.Ref] })
	return shown, len(children) - len(shown)
}

// needsNoGeneration is true of plain data, and of built-in kinds such as a Job.
func (n node) needsNoGeneration() bool {
	return n.verdict.State == freshness.Unsupported && (n.verdict.PlainData || !stamp.IsCustom(n.Kind.Group))
}

func (n node) notes(id string) (notes []string) {
	v := n.verdict
	if v.State != freshness.Current && v.State != freshness.Terminating && !n.needsNoGeneration() {
		notes = append(notes, safetext.Line(strings.TrimPrefix(v.String(), string(v.State)+": ")))
	}
	aboutAnOlderSpec := v.Resumed.State.IsBehind() && !v.Verified
	if why := cmp.Or(v.Message, v.Reason); why != "" && v.Readiness != readiness.Ready && !aboutAnOlderSpec {
		notes = append(notes, safetext.Clip(why, longestMessage))
	}
	if n.superseded {
		notes = append(notes, n.supersession(id))
	} else if n.unstamped {
		notes = append(notes, "the webhook did not stamp this write, so the ID is still "+safetext.Clip(n.correlationID, stamp.MaxIDLength))
	}
	return notes
}

func (n node) supersession(id string) string {
	note := "superseded by " + safetext.Clip(n.correlationID, stamp.MaxIDLength)
	switch later, earlier := n.deployerOf(n.correlationID), n.deployerOf(id); {
	case later == "" && n.Manager != "":
		note += ", last written with " + safetext.Clip(n.Manager, longestUser)
	case earlier != "" && earlier != later:
		note += fmt.Sprintf(", after %s deployed %s", safetext.Clip(earlier, longestUser), safetext.Line(id))
	}
	return note
}

func (r *Report) summary() string {
	counts, superseded := map[outcome]int{}, 0
	for _, n := range r.objects {
		if counts[n.overall()]++; n.superseded {
			superseded++
		}
	}
	var parts []string
	for o, word := range []string{done: "done", unverified: "unverified", notReady: "not ready", behind: "behind", failed: "failed"} {
		if count := counts[outcome(o)]; count > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", count, word))
		}
	}
	scope := "the cluster"
	if r.namespace != "" {
		scope = "namespace " + r.namespace
	}
	summary := fmt.Sprintf("%s in %s: %s.", r.id, scope, strings.Join(parts, ", "))
	if superseded > 0 {
		summary += fmt.Sprintf(" %d superseded since.", superseded)
	}
	return safetext.Line(summary)
}
