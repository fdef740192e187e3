// Package verify tests a controller from outside.
//
// A trial drives one sample object, in a sandbox or in a cluster, and records every write.
// The checks judge that record.
package verify

import (
	"io"
	"time"

	"genstamp.io/genstamp/internal/verify/input"
	"genstamp.io/genstamp/internal/verify/trial"
)

// Job is one sample to try, and how.
type Job struct {
	input.Input
	trial.Settings
	Namespace string // the one that the user named; optional
	Timeout   time.Duration
	Warn      func(text string)
}

// Command is the user's operator.
type Command struct {
	Args        []string
	Log         io.Writer // optional
	WebhookPort int
}

func (j Job) plan() trial.Plan {
	sample := j.Sample.DeepCopy()
	delete(sample.Object, "status")
	return trial.Plan{Settings: j.Settings, Sample: sample, Needs: j.Needs, Patches: j.Patches, BadPatch: j.BadPatch}
}
