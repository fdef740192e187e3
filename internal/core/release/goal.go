package release

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"genstamp.io/genstamp/internal/core/applier"
	"genstamp.io/genstamp/internal/core/object"
)

// MinUptime is long enough for a container to find that it cannot work, and for a liveness probe to fail twice.
const MinUptime = 20 * time.Second

// Goal is what a release must reach. Its first five fields add up.
type Goal struct {
	Create     bool // a missing object is waited for
	Current    bool // its controller has seen its spec
	Ready      bool // and that went well
	Conditions []Condition
	Address    bool // each Ingress, Gateway and LoadBalancer Service has one

	Revisions []applier.Revision // each applier among the roots is at one of them, and each is at some applier
	Skips     []Skip

	Settle    time.Duration
	MinUptime time.Duration
	StableFor time.Duration // how long everything must stay done
	Shallow   bool          // nothing is asked of pods, or of anything else beneath the roots
	FailFast  bool          // a failure beneath a root is the root's own
	Strict    bool          // it refuses what would pass as unverified

	// Overview says that the release is described, and not waited for. So all of it is read, an object that only needs
	// more time is unverified, and one that another release has taken is Replaced or RolledBack.
	Overview bool
}

// Overview is the goal of genstamp status.
var Overview = Goal{Current: true, Ready: true, Settle: Settle, MinUptime: MinUptime, FailFast: true, Overview: true}

// Condition must hold as well as a current status.
type Condition struct{ Type, Status string }

// Add reads one value of --for.
func (g *Goal) Add(text string) error {
	keyword, condition, _ := strings.Cut(text, "=")
	conditionType, status, hasStatus := strings.Cut(condition, "=")
	switch {
	case strings.EqualFold(text, "ready"):
		g.Current, g.Ready = true, true
	case strings.EqualFold(text, "current"):
		g.Current = true
	case strings.EqualFold(text, "address"):
		g.Address = true
	case strings.EqualFold(text, "create"):
		g.Create = true
	case !strings.EqualFold(keyword, "condition") || conditionType == "" || hasStatus && status == "":
		return fmt.Errorf("expected ready, current, address, create, condition=TYPE or condition=TYPE=STATUS, found %q", text)
	default:
		g.Current = true
		g.Conditions = append(g.Conditions, Condition{Type: conditionType, Status: cmp.Or(status, "True")})
	}
	return nil
}

// of returns what is asked of a node. Beneath a root that is readiness, if only to find a cause.
func (g Goal) of(n *Node) Goal {
	if !n.IsRoot() {
		g.Current, g.Ready, g.Create, g.Strict, g.Conditions = true, true, false, false, nil
		g.Address = g.Address && n.Link == Listed
	}
	return g
}

func (g Goal) asksOfTrees() bool { return g.Ready && !g.Shallow }

// staysDone reports whether an object that was done once is done. Only readiness and stability must hold for all at one time.
func (g Goal) staysDone() bool { return !g.Ready && g.StableFor == 0 }

// asksConditionsOf reports whether the goal has conditions, and the kind is a built-in one that has nothing else to be judged by.
func (g Goal) asksConditionsOf(kind object.Kind) bool {
	return len(g.Conditions) > 0 && !kind.IsCustom() &&
		slices.Contains([]string{"APIService", "HorizontalPodAutoscaler", "Node"}, kind.Kind)
}
