package health

import (
	"slices"

	"genstamp.io/genstamp/internal/core/health/kindconfig"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/text/jsonscan"
)

// Stamping identifies the objects of one kind.
type Stamping struct {
	requestKeys []string
	settings    *stamp.Settings // nil if only the object can tell
	builtIn     bool
}

// NewStamping returns that of a kind.
func NewStamping(config kindconfig.Config) Stamping {
	return Stamping{requestKeys: config.RequestKeys, settings: config.Stamp, builtIn: !config.Kind.IsCustom()}
}

// Identify takes an object's metadata, and the JSON that it was read from. Where the configuration does not tell,
// an object counts as stamped only if it holds a stamp that has kept up with it.
func (s Stamping) Identify(m object.Metadata, data []byte) object.Identity {
	identity := object.Identity{Treatment: stamp.LeftAsSent}
	for _, key := range s.requestKeys {
		value := m.Annotations[key]
		if value != "" {
			identity.Requests = append(identity.Requests, value)
		}
		if identity.ID == "" && key != stamp.RedeployKey { // That one is taken off what is left as sent.
			identity.ID = value
		}
	}
	if s.settings != nil {
		identity.Treatment = treatmentOf(*s.settings, m, data)
	} else if m.Annotations[stamp.IDKey] != "" && (s.builtIn || !stampIsLeftOver(m, identity.ID)) {
		identity.Treatment = stamp.Stamped
	}
	if identity.Treatment == stamp.Stamped {
		identity.ID = m.Annotations[stamp.IDKey]
	}
	return identity
}

func treatmentOf(settings stamp.Settings, m object.Metadata, data []byte) stamp.Treatment {
	byPlainManager := func(w object.Write) bool { return slices.Contains(settings.PlainManagers, w.Manager) }
	if slices.ContainsFunc(m.Writes, byPlainManager) {
		return settings.TreatmentOf(stamp.Read(jsonscan.NewReader(data)))
	}
	return settings.Treatment
}

// stampIsLeftOver reports whether a request and a new generation have passed an object's stamp by.
func stampIsLeftOver(m object.Metadata, requested string) bool {
	generation, _, stamped := stamp.ParseStampedFor(m.Annotations[stamp.StampedForKey])
	if !stamped || generation >= m.Generation || requested == "" || m.Controller().Controller {
		return false
	}
	history, _ := stamp.ParseHistory(m.Annotations[stamp.HistoryKey]) // A damaged one lists nothing.
	served := slices.ContainsFunc(history, func(d stamp.Deploy) bool { return d.ID == requested })
	return !served && m.Annotations[stamp.IDKey] != requested
}
