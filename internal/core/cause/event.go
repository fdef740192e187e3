package cause

import (
	"slices"
	"time"

	"genstamp.io/genstamp/internal/core/object"
)

// Event is a Warning Event.
type Event struct {
	About string // the UID of its object
	Last  time.Time
	Text  string
}

// ParseEvent reads a v1 Event. It takes whatever it can read, and so returns no error.
func ParseEvent(data []byte) (Event, error) {
	var e struct {
		Reason   string `json:"reason"`
		Message  string `json:"message"`
		Involved struct {
			UID string `json:"uid"`
		} `json:"involvedObject"`
		// The old and the new Events API each set their own times.
		Metadata      object.Metadata `json:"metadata"`
		LastTimestamp object.Time     `json:"lastTimestamp"`
		EventTime     object.Time     `json:"eventTime"`
		Series        struct {
			LastObserved object.Time `json:"lastObservedTime"`
		} `json:"series"`
	}
	object.Raw(data).Into(&e)
	last := slices.MaxFunc([]time.Time{e.LastTimestamp.Time, e.EventTime.Time, e.Series.LastObserved.Time}, time.Time.Compare)
	if last.IsZero() {
		last = e.Metadata.Created
	}
	return Event{About: e.Involved.UID, Last: last, Text: join(e.Reason, e.Message)}, nil
}

// OfEvents returns the newest warning about an object, or the zero value.
func OfEvents(events []Event, uid string) Cause {
	var newest *Event
	for i, e := range events {
		if e.About == uid && (newest == nil || !e.Last.Before(newest.Last)) {
			newest = &events[i]
		}
	}
	if newest == nil {
		return Cause{}
	}
	return Cause{Warned, newest.Text}
}
