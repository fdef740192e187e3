package workload

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"genstamp.io/genstamp/internal/core/object"
)

// Event is what is kept of one.
type Event struct {
	object.Key

	About           Subject
	UID             string // of its subject
	Warning         bool
	Reason, Message string
	Last            time.Time

	fieldPath string
}

const killing = "Killing"

// Field selectors of Events.
const (
	Warnings = "type=Warning"
	Killings = "reason=" + killing
)

// Subject names the object of an Event, which may be gone.
type Subject struct {
	Kind string
	object.Key
}

// ParseEvent reads a v1 Event. It takes whatever it can read, and so returns no error.
func ParseEvent(data []byte) (Event, error) {
	var e struct {
		Metadata object.Metadata        `json:"metadata"`
		Type     string                 `json:"type"`
		Reason   string                 `json:"reason"`
		Message  string                 `json:"message"`
		Involved corev1.ObjectReference `json:"involvedObject"`
		// The old and the new Events API each set their own times.
		LastTimestamp object.Time `json:"lastTimestamp"`
		EventTime     object.Time `json:"eventTime"`
		Series        struct {
			LastObserved object.Time `json:"lastObservedTime"`
		} `json:"series"`
	}
	object.Raw(data).Into(&e)
	last := slices.MaxFunc([]time.Time{e.LastTimestamp.Time, e.EventTime.Time, e.Series.LastObserved.Time}, time.Time.Compare)
	if last.IsZero() {
		last = e.Metadata.Created
	}
	return Event{
		Key: e.Metadata.Key, About: Subject{e.Involved.Kind, object.Key{Namespace: e.Involved.Namespace, Name: e.Involved.Name}},
		UID:     string(e.Involved.UID),
		Warning: e.Type == corev1.EventTypeWarning, Reason: e.Reason,
		Message: strings.TrimPrefix(e.Message, "(combined from similar events): "), Last: last, fieldPath: e.Involved.FieldPath,
	}, nil
}

func (e Event) String() string { return join(e.Reason, e.Message) }

func (e Event) isOfMissingKey() bool {
	return e.Reason == "FailedMount" && strings.Contains(e.Message, "references non-existent")
}

// Newest returns the newest of the events that fit, or nil. Within one second, the name has the order.
func Newest(events []Event, fits func(Event) bool) (newest *Event) {
	for i, e := range events {
		if fits(e) && (newest == nil || e.Last.After(newest.Last) || e.Last.Equal(newest.Last) && e.Name > newest.Name) {
			newest = &events[i]
		}
	}
	return newest
}

// probeFailure returns the newest failure of one of these probes since a time, or nil.
func (c container) probeFailure(events []Event, since time.Time, probes ...string) *Event {
	return Newest(events, func(e Event) bool {
		probe, _, failed := strings.Cut(e.Message, " probe failed")
		return failed && slices.Contains(probes, probe) && e.isAbout(c) && !e.Last.Before(since)
	})
}

func (c container) isBeingKilled(events []Event) bool {
	return slices.ContainsFunc(events, func(e Event) bool { return e.Reason == killing && e.isAbout(c) && e.Last.After(c.started) })
}

func (e Event) isAbout(c container) bool { return strings.HasSuffix(e.fieldPath, "{"+c.name+"}") }

// EndOfJob returns the Event that tells how a Job ended, or nil if its last one does not. A failure is a Warning.
func EndOfJob(events []Event) *Event {
	// The controller reports the end of a Job in the same moment as the deletion of its pods.
	last := Newest(events, func(e Event) bool { return e.Reason != "SuccessfulDelete" })
	ends := []string{"Completed", "BackoffLimitExceeded", "DeadlineExceeded", "PodFailurePolicy", "FailedIndexes", "MaxFailedIndexesExceeded"}
	if last == nil || !slices.Contains(ends, last.Reason) {
		return nil
	}
	return last
}
