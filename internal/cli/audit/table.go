package audit

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"k8s.io/apimachinery/pkg/util/duration"

	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/text/safetext"
	"genstamp.io/genstamp/pkg/freshness"
)

const (
	blank          = "-"
	longestReason  = 40
	longestMessage = 160
	notEnforced    = " (no fault)"
)

// WriteTable writes the report for people: the objects, the stuck controllers, then a summary.
func (r *Report) WriteTable(w io.Writer) error {
	out := bufio.NewWriter(w) // A tabwriter writes each cell on its own.
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	var rows, controllers []string
	for _, k := range r.Kinds {
		if finding := k.controllerFinding(); finding != "" {
			controllers = append(controllers, finding)
		}
		for _, row := range k.Rows {
			rows = append(rows, k.cells(row))
		}
	}
	if len(rows) > 0 {
		rows = slices.Insert(rows, 0, "NAMESPACE\tNAME\tSTATE\tREADINESS\tGENERATION\tOBSERVED\tBEHIND\tREADY REASON\tCORRELATION ID\tMESSAGE")
	}
	for _, section := range [][]string{rows, controllers} {
		if len(section) > 0 {
			fmt.Fprint(table, strings.Join(section, "\n"), "\n\n")
		}
	}
	fmt.Fprintln(table, r.summary())
	return errors.Join(table.Flush(), out.Flush())
}

func (k *KindReport) cells(row Row) string {
	state, observed, behind := string(row.State), blank, blank
	if row.State.IsFault() && !k.Enforced {
		state += notEnforced
	}
	if row.Observed != nil {
		observed = strconv.FormatInt(*row.Observed, 10)
	}
	if row.behindFor > 0 {
		behind = duration.HumanDuration(row.behindFor)
	}
	return strings.Join([]string{
		cmp.Or(safetext.Line(row.Namespace), blank),
		safetext.Line(strings.TrimSuffix(strings.ToLower(k.Kind.Kind)+"."+k.Kind.Group, ".") + "/" + row.Name),
		state,
		string(row.Readiness),
		strconv.FormatInt(row.Generation, 10),
		observed,
		behind,
		cmp.Or(safetext.Clip(row.ReadyReason, longestReason), blank),
		cmp.Or(safetext.Clip(row.CorrelationID, stamp.MaxIDLength), blank),
		cmp.Or(safetext.Clip(row.Message, longestMessage), blank),
	}, "\t")
}

func (k *KindReport) controllerFinding() string {
	objects, longest, stuck := k.stuck()
	if !stuck {
		return ""
	}
	share := fmt.Sprintf("%d of %d", objects, k.evidence.objects)
	if objects == k.evidence.objects {
		share = fmt.Sprintf("all %d", objects)
	}
	finding := fmt.Sprintf("The controller of %s looks stuck: %s objects are behind, for up to %s, and it has written no status since",
		safetext.Line(k.Kind.Resource()), share, duration.HumanDuration(longest))
	if !k.Enforced {
		finding += notEnforced
	}
	return finding + "."
}

func (r *Report) summary() string {
	states, objects := r.states(), 0
	var counts []string
	for _, state := range slices.Backward(freshness.States()) {
		if states[state] > 0 {
			objects += states[state]
			counts = append(counts, fmt.Sprintf("%d %s", states[state], state))
		}
	}
	scope := "the cluster"
	if r.saved {
		scope = "the files"
	}
	if r.Options.Namespace != "" {
		scope = "namespace " + safetext.Line(r.Options.Namespace)
	}
	summary := fmt.Sprintf("%s among %s in %s", counted(r.Faults(), "fault"), counted(objects, "object"), scope)
	if objects > 0 {
		summary += ": " + strings.Join(counts, ", ")
	}
	if unlisted := len(r.Unlisted()); unlisted > 0 {
		summary += fmt.Sprintf(". Incomplete: %s could not be listed", counted(unlisted, "kind"))
	}
	return summary + "."
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
