package health

import (
	"slices"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/pkg/config"
)

// Treatment is what the webhook does to an object.
type Treatment int

// The treatments.
const (
	OtherTreatment Treatment = iota // it holds no key or never reaches the webhook, or the configuration is not known
	Stamped
	LeftAsSent // any stamp that it has is left over, and its deployment-id is its ID
)

// Stamping tells the treatment of the objects of one kind.
type Stamping struct {
	RequestKeys []string
	BuiltIn     bool

	settings config.Stamp
	ofKind   config.StampSettings
}

// NewStamping returns that of a kind. Known is false if settings only stand in for those of the webhook.
func NewStamping(settings config.Stamp, known bool, kind object.Kind) Stamping {
	s := Stamping{RequestKeys: settings.RequestKeys(), BuiltIn: !kind.IsCustom(), settings: settings}
	if known && (kind.IsCustom() || kind.IsWorkload()) {
		s.ofKind = settings.SettingsOf(kind.Resource())
	}
	return s
}

// TreatmentOf takes an object's metadata, and the JSON that it was read from.
func (s Stamping) TreatmentOf(m object.Metadata, data []byte) Treatment {
	settings := s.ofKind
	if slices.ContainsFunc(m.Writes, func(w object.Write) bool { return s.settings.IsPlainManager(w.Manager) }) {
		var whole struct {
			Metadata struct {
				ManagedFields object.Raw `json:"managedFields"`
			} `json:"metadata"`
		}
		object.Raw(data).Into(&whole)
		settings = settings.ForManagers(s.settings, stamp.SpecManagers(whole.Metadata.ManagedFields))
	}
	switch {
	case settings.Enabled:
		return Stamped
	case settings.LeftAsSent:
		return LeftAsSent
	}
	return OtherTreatment
}

// RequestedID returns the ID of an object that is left as sent. A request to redeploy is taken off it, so one that is there is left over.
func (s Stamping) RequestedID(m object.Metadata) string {
	for _, key := range s.RequestKeys {
		if id := m.Annotations[key]; id != "" && key != stamp.RedeployKey {
			return id
		}
	}
	return ""
}
