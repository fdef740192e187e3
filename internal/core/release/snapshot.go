package release

import (
	"github.com/cespare/xxhash/v2"

	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/pkg/config"
)

// Snapshot is an object as it was read once, with all that a release needs of it.
type Snapshot struct {
	object.Object

	Judge  *health.Judge
	Record Record

	specDigest   uint64
	scaledToZero bool
}

// Parse reads an object of j's kind.
func Parse(j *health.Judge, settings config.Stamp, data []byte) (*Snapshot, error) {
	d, err := object.Decode(data)
	if err != nil {
		return nil, err
	}
	s := &Snapshot{Object: j.Read(d), Judge: j, Record: RecordOf(d.Metadata, settings), specDigest: xxhash.Sum64(d.Spec)}
	if j.Kind().Resource() == replicaSets {
		var spec struct {
			Replicas int `json:"replicas"`
		}
		d.Spec.Into(&spec)
		s.scaledToZero = spec.Replicas == 0
	}
	return s, nil
}

// Observation is what is known of an object that was asked for.
type Observation struct {
	Judge    *health.Judge // nil while its kind is not found
	Answered bool          // the API server has said whether it is there
	Snapshot *Snapshot     // nil if it is not
	Deleted  *Snapshot     // as it was last, if it has been deleted
	Problem  error         // why all this may be out of date
}
