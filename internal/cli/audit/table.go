package audit

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/duration"

	"genstamp.io/genstamp/internal/cli/output"
	"genstamp.io/genstamp/internal/core/health/freshness"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/text/safetext"
)

const (
	maxReasonLength = 40
	notEnforced     = " (no fault)"
)

var heading = []string{"NAMESPACE", "NAME", "STATE", "READINESS", "GENERATION", "OBSERVED", "BEHIND", "READY REASON", "CORRELATION ID", "MESSAGE"}

// WriteTable writes the report for people: the faults, the unready objects, the stuck controllers, then a summary.
func (r *Report) WriteTable(w io.Writer) error {
	var rows, unready [][]string
	controllers := ""
	for _, k := range r.Kinds {
		if finding := k.controllerFinding(); finding != "" {
			controllers += finding + "\n"
		}
		for _, row := range k.Rows {
			rows = append(rows, k.cells(row))
		}
		for _, row := range k.Unready {
			unready = append(unready, k.cells(row))
		}
	}
	if !r.Options.All { // Otherwise they are there already.
		rows = append(rows, unready...)
	}
	sections := []string{output.Table(heading, rows), controllers, r.summary(len(unready)) + "\n"}
	_, err := io.WriteString(w, strings.Join(slices.DeleteFunc(sections, func(s string) bool { return s == "" }), "\n"))
	return err
}

func (k *KindReport) cells(row output.Row) []string {
	state, observed, behind := string(row.State), output.Blank, output.Blank
	if row.State.IsFault() && !k.Enforced {
		state += notEnforced
	}
	if row.Observed != nil {
		observed = strconv.FormatInt(*row.Observed, 10)
	}
	if row.BehindFor > 0 {
		behind = duration.HumanDuration(row.BehindFor)
	}
	return []string{
		cmp.Or(safetext.Line(row.Namespace), output.Blank), object.Ref{Kind: k.Kind, Key: object.Key{Name: row.Name}}.String(),
		state, string(row.Readiness), strconv.FormatInt(row.Generation, 10), observed, behind,
		output.Cell(row.ReadyReason, maxReasonLength), output.Cell(row.CorrelationID, stamp.MaxIDLength), output.Cell(row.Message, output.LongestMessage),
	}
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

func (r *Report) summary(unready int) string {
	states, objects := r.states(), 0
	var counts []string
	for _, state := range slices.Backward(freshness.States()) {
		if states[state] > 0 {
			objects += states[state]
			counts = append(counts, fmt.Sprintf("%d %s", states[state], state))
		}
	}
	scope := output.Scope(r.Options.Namespace)
	if r.saved && r.Options.Namespace == "" {
		scope = "the files"
	}
	summary := fmt.Sprintf("%s among %s in %s", output.Count(r.Faults(), "fault"), output.Count(objects, "object"), scope)
	if objects > 0 {
		summary += ": " + strings.Join(counts, ", ")
	}
	if unready > 0 {
		summary += ". Current and not ready: " + output.Count(unready, "object")
	}
	if unlisted := len(r.Unlisted()); unlisted > 0 {
		summary += fmt.Sprintf(". Incomplete: %s could not be listed", output.Count(unlisted, "kind"))
	}
	return summary + "."
}
