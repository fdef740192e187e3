package workload

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/duration"
)

// Depth orders causes. The deepest says the most.
type Depth int

// The depths.
const (
	None     Depth = iota
	Leaving        // an old pod has not gone yet
	Starting       // a pod is on its way. An Event may say more
	Warned         // a Warning Event
	Stuck          // a pod cannot be scheduled, or a container cannot start or keeps ending
)

// Cause is one reason why something is not ready, or does not stay so.
type Cause struct {
	Depth Depth
	Text  string
	For   time.Duration // how long that has lasted, where it matters. It is apart so that Text does not change each second
	Run   FailedRun     // the zero value unless a container has ended, or should have
}

// Describe returns the text with its time.
func (c Cause) Describe() string {
	if c.For <= 0 {
		return c.Text
	}
	return c.Text + " for " + duration.HumanDuration(c.For)
}

// FailedRun names a run whose log may say why it ended, or why it does not.
type FailedRun struct {
	Container string
	Previous  bool // the container has been started again since, or waits for that
	// Message is its termination message, or what a probe printed. Like its log, that may hold a password.
	Message string
}

// OfEvents returns the newest warning since a time, or the zero value.
func OfEvents(events []Event, since time.Time) Cause {
	if e := Newest(events, func(e Event) bool { return e.Warning && !e.Last.Before(since) }); e != nil {
		return Cause{Depth: Warned, Text: e.String()}
	}
	return Cause{}
}

// idleWarnings keep no pod from starting, or only repeat what its status says while that holds.
var idleWarnings = []string{
	"MissingClusterDNS", "DNSConfigForming", "FailedToRetrieveImagePullSecret", "FailedScheduling", "Failed", "BackOff",
}

// Cause returns what is amiss with a pod, given its Events, or the zero value.
func (p *Pod) Cause(events []Event, now time.Time) Cause {
	switch {
	case !p.leaving.IsZero():
		text := "it has been terminating"
		if len(p.finalizers) > 0 {
			text = "the finalizer " + strings.Join(p.finalizers, ", ") + " has kept it terminating"
		}
		return Cause{Depth: Leaving, Text: text, For: now.Sub(p.leaving)}
	case p.phase == corev1.PodSucceeded:
		return Cause{}
	case p.unscheduled != "":
		return Cause{Depth: Stuck, Text: "it is not scheduled: " + p.unscheduled}
	case p.ending != "": // How its containers ended is only the effect.
		return Cause{Depth: Stuck, Text: p.ending}
	}
	var causes []Cause
	for _, c := range slices.SortedStableFunc(slices.Values(p.containers), firstToEnd) {
		if p.Ready || !c.ready {
			causes = append(causes, c.cause(events, p.RunsOnce, now))
		}
	}
	if !p.Ready || p.FailingProbe(events, now) != "" {
		telling := slices.DeleteFunc(slices.Clone(events), func(e Event) bool { return slices.Contains(idleWarnings, e.Reason) })
		causes = append(causes, p.causeInEvents(telling), Cause{Depth: Starting, Text: "it is " + string(p.phase) + ", and not ready"})
	}
	return slices.MaxFunc(append(causes, Cause{}), func(a, b Cause) int { return cmp.Compare(a.Depth, b.Depth) })
}

func (p *Pod) causeInEvents(events []Event) Cause {
	e := Newest(events, func(e Event) bool { return e.Warning && !e.Last.Before(p.LastStart()) })
	if e == nil {
		return Cause{}
	}
	if i := slices.IndexFunc(p.containers, e.isAbout); i >= 0 && e.Reason == "Unhealthy" {
		text, output := p.containers[i].withoutOutput(e)
		if output != "" {
			return Cause{Depth: Warned, Text: text, Run: FailedRun{Container: p.containers[i].name, Message: output}}
		}
	}
	return Cause{Depth: Warned, Text: e.String()}
}

// withoutOutput parts a probe's failure from what its command printed. That is the container's own words.
func (c container) withoutOutput(failure *Event) (text, output string) {
	if probe, output, found := strings.Cut(failure.Message, ":"); found && c.probedByCommand {
		return probe, strings.TrimSpace(output)
	}
	return strings.TrimSpace(failure.Message), ""
}

// firstToEnd puts the container that failed before those that were stopped because of it, such as a sidecar.
func firstToEnd(a, b container) int {
	if a.ended == nil || b.ended == nil {
		return 0
	}
	return a.ended.FinishedAt.Compare(b.ended.FinishedAt.Time)
}

// WaitsForClaim reports a pod that the scheduler holds back for a claim.
func (p *Pod) WaitsForClaim() bool {
	return strings.Contains(strings.ToLower(p.unscheduled), "persistentvolumeclaim")
}

func (c container) cause(events []Event, mayFinish bool, now time.Time) Cause {
	name := fmt.Sprintf("%s %s ", c.role, c.name)
	failure := Newest(events, func(e Event) bool { return e.Reason == "Failed" && e.isAbout(c) })
	switch {
	case c.ended != nil && c.ended.ExitCode == 0 && (mayFinish || c.role == initContainer):
		return Cause{}
	case c.ended != nil:
		return c.endOf(c.ended, name, events)
	case c.waiting != nil && c.waiting.Reason == "CrashLoopBackOff" && c.previous != nil: // Its message only names the pod.
		return c.endOf(c.previous, name+"is in CrashLoopBackOff; its last run ", events)
	case c.waiting != nil && c.waiting.Reason == "CrashLoopBackOff" && failure != nil: // A new image that fails backs off too.
		return Cause{Depth: Stuck, Text: name + "cannot start again: " + failure.Message}
	case c.waiting != nil && !slices.Contains([]string{"", "ContainerCreating", "PodInitializing"}, c.waiting.Reason):
		return Cause{Depth: Stuck, Text: name + "is in " + join(c.waiting.Reason, c.waiting.Message)}
	case c.endedRecently(now):
		return c.endOf(c.previous, name+"was restarted; its last run ", events)
	case c.started.IsZero():
		return Cause{}
	case c.role == initContainer, c.role == mainContainer && mayFinish && c.ready: // Only its log can say what it waits for.
		text := name + "has not finished, and has been running"
		return Cause{Depth: Starting, Text: text, For: now.Sub(c.started), Run: FailedRun{Container: c.name}}
	case c.ready:
		return Cause{}
	}
	return Cause{Depth: Starting, Text: name + "is not ready, and has been running", For: now.Sub(c.started)}
}

func (c container) endOf(r *run, lead string, events []Event) Cause {
	text := fmt.Sprintf("%sexited with code %d", lead, r.ExitCode)
	if r.Reason != "" {
		text += " (" + r.Reason + ")"
	}
	if r.Reason == "StartError" || r.Reason == "ContainerCannotRun" { // It never ran, so the message is the runtime's.
		return Cause{Depth: Stuck, Text: join(text, r.Message)}
	}
	message := r.Message
	if failure := c.probeFailure(events, r.StartedAt.Time, "Liveness", "Startup"); failure != nil {
		probe, output := c.withoutOutput(failure)
		text, message = text+", after: "+probe, strings.TrimSpace(message+"\n"+output)
	}
	return Cause{Depth: Stuck, Text: text, Run: FailedRun{Container: c.name, Previous: r == c.previous, Message: message}}
}

func join(reason, message string) string {
	if message = strings.TrimSpace(message); reason == "" || message == "" {
		return reason + message
	}
	return reason + ": " + message
}
