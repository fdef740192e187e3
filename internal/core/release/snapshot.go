package release

import (
	"github.com/cespare/xxhash/v2"

	"genstamp.io/genstamp/internal/core/applier"
	"genstamp.io/genstamp/internal/core/cause"
	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/core/health/readiness"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/stamp"
)

// Snapshot is an object as it was read once, with all that a release needs of it.
type Snapshot struct {
	object.Object

	Judge  *health.Judge
	Record Record
	// UnusedClaimOf is the StorageClass of a claim that is pending, and that no scheduled Pod uses.
	UnusedClaimOf string
	Applier       *applier.Status // nil for other kinds

	marks        applier.Marks
	podCause     cause.Cause
	specDigest   uint64
	scaledToZero bool
	revision     string // of a Deployment, and of the ReplicaSet that has its template
	needsAddress bool
	address      string
	templateID   string // the deployment-id in its pod template
}

// Parse reads an object of j's kind.
func Parse(j *health.Judge, stamping health.Stamping, data []byte) (*Snapshot, error) {
	d, err := object.Decode(data)
	if err != nil {
		return nil, err
	}
	s := &Snapshot{Object: j.Read(d), Judge: j, Record: RecordOf(stamping, d.Metadata, data), specDigest: xxhash.Sum64(d.Spec)}
	s.Applier, s.marks = applier.Read(j.Kind(), d), applier.MarksOf(d.Metadata.Labels, d.Metadata.Annotations)
	switch kind := j.Kind(); {
	case kind.Resource() == pods:
		s.podCause = cause.OfPod(d)
	case kind.Group == object.WorkloadGroup:
		s.readWorkload(d)
	case kind.Resource() == "persistentvolumeclaims":
		s.readClaim(d)
	case MayHaveAddress(kind):
		s.readAddress(d)
	}
	return s, nil
}

func (s *Snapshot) readWorkload(d *object.Document) {
	var spec struct {
		Replicas int `json:"replicas"`
		Template struct {
			Metadata object.Metadata `json:"metadata"`
		} `json:"template"`
	}
	d.Spec.Into(&spec)
	s.scaledToZero = s.Judge.Kind().Resource() == replicaSets && spec.Replicas == 0
	s.revision = d.Metadata.Annotations["deployment.kubernetes.io/revision"]
	s.templateID = spec.Template.Metadata.Annotations[stamp.DeploymentIDKey]
}

func (s *Snapshot) readClaim(d *object.Document) {
	var spec struct {
		Class  string `json:"storageClassName"`
		Volume string `json:"volumeName"`
	}
	d.Spec.Into(&spec)
	if spec.Volume == "" && d.Metadata.Annotations["volume.kubernetes.io/selected-node"] == "" {
		s.UnusedClaimOf = spec.Class
	}
}

// verdict takes an applier that names no generation at its word, if it is unready or its status repeats its spec.
func (s *Snapshot) verdict(terms health.Terms) health.Verdict {
	v := s.Judge.Judge(s.Object, terms)
	if s.Applier != nil && v.NamesNoGeneration() && (s.Applier.RepeatsSpec || v.Readiness == readiness.NotReady) {
		v.Evidence = health.NamesGeneration
	}
	return v
}

// BindingLate returns an unused claim as it is to be judged if its class binds only for a Pod.
func (s Snapshot) BindingLate() *Snapshot {
	s.Reading.Result = readiness.Result{Readiness: readiness.Unknown, Message: "no Pod uses it yet, and its class binds it only then"}
	return &s
}

// Observation is what is known of an object that was asked for.
type Observation struct {
	Judge    *health.Judge // nil while its kind is not found
	Answered bool          // the API server has said whether it is there
	Snapshot *Snapshot     // nil if it is not
	Deleted  *Snapshot     // as it was last, if it has been deleted
	Problem  error         // why all this may be out of date
}
