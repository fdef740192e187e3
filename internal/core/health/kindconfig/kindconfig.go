// Package kindconfig holds the configuration's answers about one kind, so that the judgement need not know the file.
package kindconfig

import (
	"time"

	"genstamp.io/genstamp/internal/core/health/profile"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/stamp"
)

// Config is all that judging a kind's objects depends on.
type Config struct {
	Kind        object.Kind
	Profile     profile.Source // the user's own
	RequestKeys []string
	// Stamp is nil if only an object can tell how it is treated.
	Stamp *stamp.Settings
	// RedeployBumps says that a redeploy raises an object's generation.
	RedeployBumps bool
	// CountsFaults takes the time, as an override may expire.
	CountsFaults func(now time.Time) bool
}
