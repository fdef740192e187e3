package record

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"gomodules.xyz/jsonpatch/v2"

	"genstamp.io/genstamp/internal/text/safetext"
)

const (
	longestStory  = 14 // writes
	longestDetail = 200
)

// Story tells these writes in order, a line for each, among the steps of the span. The middle of a long one is left out.
func (s Span) Story(writes ...[]*Write) (lines []string) {
	type line struct {
		at   time.Duration
		text string
	}
	var told []line
	for _, step := range s.steps {
		told = append(told, line{step.At, "verify " + step.String()})
		if crash := step.Crash; crash != nil {
			told = append(told, line{crash.At, "verify kills the operator " + crash.When + ", and starts it again"})
		}
	}
	chosen := map[*Write]bool{}
	for _, w := range slices.Concat(writes...) {
		chosen[w] = true
	}
	ordered := Where(s.run.Writes, func(w *Write) bool { return chosen[w] })
	if excess := len(ordered) - longestStory; excess > 1 {
		told = append(told, line{ordered[longestStory/2].At, fmt.Sprintf("(%d more writes)", excess)})
		ordered = slices.Delete(ordered, longestStory/2, longestStory/2+excess)
	}
	for _, w := range ordered {
		told = append(told, line{w.At, w.Name() + ": " + s.run.describe(w)})
	}
	slices.SortStableFunc(told, func(a, b line) int { return cmp.Compare(a.at, b.at) })
	for _, l := range told {
		lines = append(lines, fmt.Sprintf("%6.2fs  %s", l.at.Seconds(), l.text))
	}
	if last := s.LastError(); last != "" {
		lines = append(lines, "The operator's last error: "+last)
	}
	return lines
}

func (r *Run) describe(w *Write) string {
	switch {
	case w.Deleted:
		return "deleted"
	case w.Creates():
		return "created"
	case w.ChangesTemplate():
		return "its pod template gets " + difference(w.Previous.Template, w.Template)
	case w.Spec != w.Previous.Spec:
		return fmt.Sprintf("generation %d, its spec gets %s", w.Generation, difference(w.Previous.Spec, w.Spec))
	case w.ID != w.Previous.ID:
		return fmt.Sprintf("generation %d, ID %s", w.Generation, w.ID)
	case w.Generation != w.Previous.Generation:
		return fmt.Sprintf("generation %d", w.Generation)
	case !w.ChangesStatus():
		return "written"
	case w.Played:
		return "ready"
	case w.IsWorkload() && w.Status.Done():
		return "rolled out"
	}
	changed := slices.DeleteFunc(slices.Clone(w.Status.Conditions), func(condition string) bool {
		return slices.Contains(w.Previous.Status.Conditions, condition)
	})
	return strings.Join(append([]string{w.Summary()}, changed...), "; ")
}

// Summary says which generation the status names, and what it says.
func (w *Write) Summary() string {
	named := "no generation"
	if w.Status.Observed > 0 {
		named = fmt.Sprintf("generation %d of %d", w.Status.Observed, w.Generation)
	}
	return fmt.Sprintf("status names %s, and %s", named, w.Status.Words())
}

// Words gives the readiness that the status claims, with its grounds.
func (s Status) Words() string {
	grounds := safetext.Clip(s.Message, longestDetail)
	if !s.SaysReady() && !s.SaysUnready() {
		return "says nothing of readiness"
	}
	return fmt.Sprintf("says %s (%s)", strings.ReplaceAll(string(s.Says), "-", " "), grounds)
}

// difference tells how one piece of JSON became another, field by field.
func difference(before, after string) string {
	operations, _ := jsonpatch.CreatePatch([]byte(cmp.Or(before, "{}")), []byte(cmp.Or(after, "{}"))) // Both came as JSON.
	var changes []string
	for _, operation := range operations {
		value, _ := json.Marshal(operation.Value)
		changes = append(changes, fmt.Sprintf("%s = %s", operation.Path, value))
	}
	slices.Sort(changes)
	return safetext.Clip(strings.Join(changes, ", "), longestDetail)
}
