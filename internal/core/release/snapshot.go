package release

import (
	"cmp"
	"slices"

	"github.com/cespare/xxhash/v2"

	"genstamp.io/genstamp/internal/core/applier"
	"genstamp.io/genstamp/internal/core/content"
	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/workload"
)

// Snapshot is an object as it was read once, with all that a release needs of it.
type Snapshot struct {
	object.Object

	Record Record
	// At most one of these is set, by its kind.
	Applier  *applier.Status
	Workload *workload.Workload
	Pod      *workload.Pod
	Service  *workload.Service
	// UnusedClaimOf is the StorageClass of a claim that is pending, and that no scheduled Pod uses.
	UnusedClaimOf string

	// Differences are those from its manifest, which may yet prove to be none. Only with some is its JSON kept.
	Differences []content.Difference
	JSON        []byte

	marks        applier.Marks
	feed         *applier.Feed
	specDigest   uint64
	needsAddress bool
	address      string
}

// Parse reads an object of j's kind.
func Parse(j *health.Judge, data []byte) (*Snapshot, error) {
	d, err := object.Decode(data)
	if err != nil {
		return nil, err
	}
	s := &Snapshot{Object: j.Read(d), specDigest: xxhash.Sum64(d.Spec)}
	s.Record = RecordOf(s.Identity, d.Metadata)
	s.Applier, s.marks = applier.Read(j.Kind(), d), applier.MarksOf(d.Metadata.Labels, d.Metadata.Annotations)
	s.feed = applier.ReadFeed(j.Kind(), d, s.Applier)
	switch kind := j.Kind(); {
	case kind.Is(workload.Pods):
		s.Pod = workload.ReadPod(d)
	case workload.MakesPods(kind):
		s.Workload = workload.Read(kind, d)
	case kind.Is(workload.Claims):
		s.readClaim(d)
	case kind.Is(workload.Services):
		s.Service = workload.ReadService(d)
	}
	if mayHaveAddress(j.Kind()) {
		s.readAddress(j.Kind(), d)
	}
	return s, nil
}

// ComparedWith returns the snapshot with its differences from a manifest, given the JSON that it was read from.
func (s Snapshot) ComparedWith(kind object.Kind, manifest, data []byte) *Snapshot {
	if s.Differences = content.Compare(kind, manifest, data); len(s.Differences) > 0 {
		s.JSON = slices.Clone(data)
	}
	return &s
}

func mayHaveAddress(kind object.Kind) bool {
	return slices.Contains([]string{"services", "ingresses.networking.k8s.io", "gateways.gateway.networking.k8s.io"}, kind.Resource())
}

func (s *Snapshot) readAddress(kind object.Kind, d *object.Document) {
	type address struct {
		IP       string `json:"ip"`
		Hostname string `json:"hostname"`
		Value    string `json:"value"`
	}
	var spec struct {
		Type string `json:"type"`
	}
	var status struct {
		Addresses    []address `json:"addresses"`
		LoadBalancer struct {
			Ingress []address `json:"ingress"`
		} `json:"loadBalancer"`
	}
	d.Spec.Into(&spec)
	d.Status.Into(&status)
	s.needsAddress = !kind.Is(workload.Services) || spec.Type == "LoadBalancer"
	for _, a := range slices.Concat(status.LoadBalancer.Ingress, status.Addresses) {
		s.address = cmp.Or(s.address, a.IP, a.Hostname, a.Value)
	}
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

// IsSelectedBy reports a pod, or a workload whose pods would be, that a Service selects.
func (s *Snapshot) IsSelectedBy(service *workload.Service) bool {
	return s.Pod != nil && service.Selects(s.Pod.Template) || s.Workload != nil && service.Selects(s.Workload.Template)
}

// IsAppliedBy reports whether the object's labels name an applier.
func (s *Snapshot) IsAppliedBy(n *Node) bool {
	by := s.marks.AppliedBy
	return by != nil && by.Kind == n.Ref.Kind.Kind && by.Key == n.Ref.Key
}

func (s *Snapshot) isSuspended() bool { return s.Suspended || s.Applier != nil && s.Applier.Suspended }
