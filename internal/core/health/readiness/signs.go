package readiness

import "fmt"

// rank orders the signs in a status, from the strongest to the weakest. Trouble and health take turns.
type rank int

const (
	gaveUp          rank = iota // Stalled
	statedTrouble               // Degraded; phase: Upgrading; a part that has failed
	statedReady                 // Ready
	likelyTrouble               // DatabaseReady=False; health: yellow; too few replicas
	goodState                   // Available; phase: Running
	possibleTrouble             // a part's warning; work deep in a part
	goalReached                 // Deployed, Synced
	minorTrouble                // lastError; an error or a warning deep in a part
	healthyParts                // api.state: Ready; enough replicas
	sideTrouble                 // a failed backup; a feature that is off; no word yet on the work
	noSign
)

func (r rank) readiness() Readiness {
	switch r {
	case gaveUp:
		return Failed
	case statedReady, goodState, goalReached, healthyParts:
		return Ready
	case noSign:
		return Unknown
	default:
		return NotReady
	}
}

// limitedTo weakens trouble to limit, which must be a rank of trouble or noSign. Health beneath a limit is
// at best that of a part, and says nothing where trouble would say less than that.
func (r rank) limitedTo(limit rank) rank {
	switch {
	case r.readiness() != Ready:
		return max(r, limit)
	case limit > healthyParts:
		return noSign
	}
	return healthyParts
}

func rankIf(condition bool, then, otherwise rank) rank {
	if condition {
		return then
	}
	return otherwise
}

// signs holds the first sign of each rank.
type signs [noSign]*Result

func (s *signs) has(r rank) bool { return s[r] != nil }

// add returns the new sign, for the caller to complete, or nil if it can decide nothing.
func (s *signs) add(r rank, format string, args ...any) *Result {
	if r == noSign || s.has(r) {
		return nil
	}
	s[r] = &Result{Readiness: r.readiness(), Message: fmt.Sprintf(format, args...)}
	return s[r]
}

func (s *signs) strongest() Result {
	for _, sign := range s {
		if sign != nil {
			return *sign
		}
	}
	return Result{Readiness: Unknown, Message: "its status does not say whether it is ready"}
}
