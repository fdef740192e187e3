package stamp

import (
	"bytes"
	"slices"
	"strings"
)

// Treatment is what the webhook may add to an object.
type Treatment string

// The treatments.
const (
	// Stamped objects get a correlation ID.
	Stamped Treatment = "stamped"
	// LeftAsSent objects get no annotation. A new request on an unchanged spec raises the generation.
	LeftAsSent Treatment = "left as sent"
)

// Settings are those in force for one kind.
type Settings struct {
	Treatment      Treatment // of its objects, but for those of a plain manager
	PlainManagers  []string  // field managers that cannot bear an annotation which they did not write
	GenerationBump bool
	CopyTo         []string
}

// TreatmentOf returns that of one object of the kind.
func (s Settings) TreatmentOf(o *Object) Treatment {
	// managedFields is often half of an object, and a search costs far less than a walk.
	if s.Treatment == Stamped && slices.ContainsFunc(s.PlainManagers, o.mayNameManager) {
		return s.TreatmentUnder(o.SpecManagers())
	}
	return s.Treatment
}

// TreatmentUnder returns that of an object whose spec these field managers own.
func (s Settings) TreatmentUnder(specManagers []string) Treatment {
	if slices.ContainsFunc(specManagers, func(manager string) bool { return slices.Contains(s.PlainManagers, manager) }) {
		return LeftAsSent
	}
	return s.Treatment
}

func (o *Object) mayNameManager(name string) bool {
	const escapedInJSON = `"\<>&`
	return strings.ContainsAny(name, escapedInJSON) || bytes.Contains(o.managedFields, []byte(name))
}
