package catalogue

import "time"

// Input describes objects that a kind's spec points at, and whose changes its generation therefore does not show.
type Input struct {
	// Ref is the path of a reference, or of a list of them. A reference is an object with a name, or <namespace>/<name>.
	Ref string `yaml:"ref"`
	// Keys stands in place of Ref. It is the path of a map whose keys are <kind>/<name>, in lower case.
	Keys  string   `yaml:"keys"`
	Group string   `yaml:"group"`
	Kinds []string `yaml:"kinds"` // those that count; the first is meant where a reference names none

	By Proof `yaml:"by"`
	// Taken is the path of the revision, generation or digest that was last taken up. An applier's status has its own.
	Taken string `yaml:"taken"`

	// The rest is for ByTime and ByPolling.

	Interval        string        `yaml:"interval"` // the path of the time between two looks
	DefaultInterval time.Duration `yaml:"defaultInterval"`
	WatchedBy       Marks         `yaml:"watchedBy"` // an input with one of these labels is looked at when it changes
	Hint            string        `yaml:"hint"`      // how to make the controller look
}

// Proof is what shows that an object has caught up with an input.
type Proof string

// The proofs.
const (
	ByRevision   Proof = "revision"   // it names the revision of the input's status.artifact
	ByDigest     Proof = "digest"     // it names a digest over the artifacts of all its inputs
	ByGeneration Proof = "generation" // it names the input's generation
	ByReadiness  Proof = "readiness"  // the input writes it, and is ready only once it has
	ByTime       Proof = "time"       // it has looked since the input's data or pod template was written
	ByPolling    Proof = "polling"    // Ref holds Git generators, and their interval has passed since the commit came
)
