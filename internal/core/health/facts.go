package health

import (
	"genstamp.io/genstamp/internal/core/catalogue"
	"genstamp.io/genstamp/internal/core/health/profile"
)

// facts are what the catalogue knows about a kind's status.
type facts struct {
	profile profile.Source
	pauses  []catalogue.Pause
}

func catalogued(resource string) (known facts) {
	for _, trait := range catalogue.ProfileTraits {
		if fact := trait.OfKind(resource); fact != nil {
			known.profile = known.profile.Or(profile.Source(fact.Profile))
		}
	}
	// These count on any kind, since groups such as Crossplane's cannot be listed.
	for _, fact := range catalogue.PausesByAnnotation.Facts() {
		known.pauses = append(known.pauses, fact.Pause)
	}
	return known
}
