package readiness

// strength orders the signs in a status, from the strongest to the weakest. Trouble and health take turns.
type strength int

const (
	stalled strength = iota // the controller has given up
	trouble                 // a failure or a change under way, stated outright
	summary                 // a true Ready, the controller's own last word on all that is weaker
	doubt                   // what hints at trouble
	sound                   // a good phase, or a true condition such as Available
	atWork                  // Running, for the reason that it is running
	reached                 // a lesser goal, such as Deployed
	warning                 // a part's warning, or an error that may be old
	hopeful                 // the health of a part, or enough replicas
	nothing
)

func (s strength) readiness() Readiness {
	switch s {
	case stalled:
		return Failed
	case summary, sound, reached, hopeful:
		return Ready
	default:
		return NotReady
	}
}

// signs holds the first sign of each strength.
type signs [nothing]*Result

func (s *signs) has(weight strength) bool { return s[weight] != nil }

// wants spares the wording of a sign that cannot decide.
func (s *signs) wants(weight strength) bool { return weight != nothing && !s.has(weight) }

func (s *signs) add(weight strength, grounds Result) {
	if s.wants(weight) {
		s[weight] = &Result{weight.readiness(), grounds.Reason, grounds.Message, grounds.Generation}
	}
}

func (s *signs) strongest() Result {
	for _, sign := range s {
		if sign != nil {
			return *sign
		}
	}
	return Result{Readiness: Unknown, Message: "its status does not say whether it is ready"}
}
