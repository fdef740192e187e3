package release

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"genstamp.io/genstamp/internal/core/applier"
	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/core/health/freshness"
	"genstamp.io/genstamp/internal/core/health/readiness"
	"genstamp.io/genstamp/internal/core/object"
)

// Goal is what every object must reach. The zero value asks for a current status.
type Goal struct {
	Create     bool // a missing object is waited for. On its own, it asks for nothing more
	Ready      bool
	Address    bool // each Ingress, Gateway and LoadBalancer Service has one. On its own, it asks for nothing more
	Conditions []Condition
	Revisions  []applier.Revision // each applier among the roots is at one of them, and each is at some applier

	Settle    time.Duration // in place of the constant
	StableFor time.Duration // how long everything must stay done
	Shallow   bool          // Ready asks nothing of what the roots own
	FailFast  bool          // a failure beneath a root is the root's own
	Strict    bool          // it refuses what would pass as unverified
}

// Add reads one value of --for: "ready", "address", or as kubectl wait does, "create", "condition=TYPE" or "condition=TYPE=STATUS".
func (g *Goal) Add(text string) error {
	keyword, condition, _ := strings.Cut(text, "=")
	conditionType, status, hasStatus := strings.Cut(condition, "=")
	switch {
	case strings.EqualFold(text, "ready"):
		g.Ready = true
	case strings.EqualFold(text, "address"):
		g.Address = true
	case strings.EqualFold(text, "create"):
		g.Create = true
	case !strings.EqualFold(keyword, "condition") || conditionType == "" || hasStatus && status == "":
		return fmt.Errorf("expected condition=TYPE, condition=TYPE=STATUS, ready, address or create, found %q", text)
	default:
		g.Conditions = append(g.Conditions, Condition{Type: conditionType, Status: cmp.Or(status, "True")})
	}
	return nil
}

// asksOfStatus is false if the goal is only existence, or an address.
func (g Goal) asksOfStatus() bool { return g.Ready || len(g.Conditions) > 0 || !g.Create && !g.Address }

func (g Goal) asksOfTrees() bool { return g.Ready && !g.Shallow }

// asksConditionsOf reports whether the goal has conditions, and the kind is a built-in one that has nothing else to be judged by.
func (g Goal) asksConditionsOf(kind object.Kind) bool {
	return len(g.Conditions) > 0 && !kind.IsCustom() && slices.Contains([]string{"APIService", "HorizontalPodAutoscaler", "Node"}, kind.Kind)
}

// moment is the time given to a write that is probably on its way.
func (g Goal) moment() time.Duration { return min(g.Settle, 3*time.Second) }

// Condition must hold as well as a current status.
type Condition struct{ Type, Status string }

// obstacle says why the condition does not hold, or is empty if it does. With dated, it must be of the present generation.
func (want Condition) obstacle(o freshness.Object, dated bool) string {
	conditions := health.Conditions(o, want.Type)
	if len(conditions) == 0 {
		return fmt.Sprintf("it has no %s condition", want.Type)
	}
	for _, c := range conditions {
		switch {
		case dated && c.ObservedGeneration == 0 && o.ObservedGeneration == nil:
			return fmt.Sprintf("only other conditions say so: %s names no generation", c.Type)
		case dated && c.ObservedGeneration != 0 && c.ObservedGeneration != o.Generation:
			return fmt.Sprintf("its %s condition describes generation %d", c.Type, c.ObservedGeneration)
		case !strings.EqualFold(c.Status, want.Status):
			return readiness.Condition(c).String()
		}
	}
	return ""
}
