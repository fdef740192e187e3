package applier

import (
	"slices"
	"strings"

	"genstamp.io/genstamp/internal/core/object"
)

// fluxSpec and fluxStatus are what Flux's appliers have in common.
type fluxSpec struct {
	Suspend    bool      `json:"suspend"`
	KubeConfig *struct{} `json:"kubeConfig"`
}

type fluxStatus struct {
	ObservedGeneration    int64       `json:"observedGeneration"`
	LastAttemptedRevision string      `json:"lastAttemptedRevision"`
	Conditions            []condition `json:"conditions"`
	Inventory             *struct {
		Entries []struct {
			ID      string `json:"id"`
			Version string `json:"v"`
		} `json:"entries"`
	} `json:"inventory"`
}

// condition keeps its whole message, where other readers keep the start.
type condition struct {
	Type               string `json:"type"`
	Status             string `json:"status"`
	Reason             string `json:"reason"`
	Message            string `json:"message"`
	ObservedGeneration int64  `json:"observedGeneration"`

	Changed object.Time `json:"lastTransitionTime"`
	Updated object.Time `json:"lastUpdateTime"`
}

// waitingReasons make Ready false although nothing has been tried and failed.
var waitingReasons = []string{"DependencyNotReady", "HealthCheckCanceled", "SourceNotReady"}

// isWaiting also takes in a source or an artifact that is not there yet, which has the reason of a path that is missing.
func (c condition) isWaiting() bool {
	notYet := strings.Contains(c.Message, "artifact not found") || strings.HasSuffix(c.Message, `" not found`)
	return slices.Contains(waitingReasons, c.Reason) || c.Reason == "ArtifactFailed" && notYet
}

func (c condition) String() string { return strings.TrimPrefix(c.Reason+": "+c.Message, ": ") }

func (f fluxStatus) condition(conditionType string) condition {
	i := slices.IndexFunc(f.Conditions, func(c condition) bool { return c.Type == conditionType })
	if i < 0 {
		return condition{}
	}
	return f.Conditions[i]
}

// hasFailed goes by Ready alone, since lastAttemptedRevision is set before each try.
func (f fluxStatus) hasFailed(generation int64) bool {
	ready := f.condition("Ready")
	isOld := ready.ObservedGeneration != 0 && ready.ObservedGeneration < generation
	return ready.Status == "False" && !isOld && !ready.isWaiting()
}

// obstacle says what an applier waits for, such as its source, where nothing has failed.
func (f fluxStatus) obstacle(stage Stage) string {
	if ready := f.condition("Ready"); ready.Status == "False" && stage != Failed {
		return ready.String()
	}
	return ""
}

// activity says what an applier that is not done is busy with.
func (f fluxStatus) activity() string {
	if ready := f.condition("Ready"); ready.Status == "False" {
		return ready.String()
	}
	return f.condition("Reconciling").Message
}

func (f fluxStatus) common(spec fluxSpec) *Status {
	s := &Status{Suspended: spec.Suspend}
	switch {
	case spec.KubeConfig != nil:
		s.Alone = elsewhere
	case f.Inventory == nil:
		s.Alone = unlisted
	default:
		for _, entry := range f.Inventory.Entries {
			if listed, ok := parseInventoryID(entry.ID); ok {
				listed.Version = entry.Version
				s.Objects = append(s.Objects, listed)
			}
		}
	}
	return s
}

// parseInventoryID reads <namespace>_<name>_<group>_<kind>. In the name of a role, two underscores stand for a colon.
func parseInventoryID(id string) (Listed, bool) {
	parts := strings.Split(id, "_")
	if len(parts) < 4 {
		return Listed{}, false
	}
	last := len(parts) - 1
	name := strings.ReplaceAll(strings.Join(parts[1:last-1], "_"), "__", ":")
	return Listed{Group: parts[last-1], Kind: parts[last], Key: object.Key{Namespace: parts[0], Name: name}}, name != ""
}
