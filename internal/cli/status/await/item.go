package await

import (
	"hash/maphash"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/internal/text/jsonscan"
)

// snapshot is an object as it was read once.
type snapshot struct {
	kube.Object

	spec, status uint64 // hashes
}

var hashSeed = maphash.MakeSeed()

func snapshotParser(j *health.Judge) kube.Parser[*snapshot] {
	return func(data []byte) (*snapshot, error) {
		o, err := j.Parse(data)
		if err != nil {
			return nil, err
		}
		s, r := &snapshot{Object: o}, jsonscan.NewReader(data)
		for name := range r.Members() {
			switch string(name) {
			case "spec":
				s.spec = maphash.Bytes(hashSeed, r.Raw())
			case "status":
				s.status = maphash.Bytes(hashSeed, r.Raw())
			}
		}
		return s, r.Close()
	}
}

// item is all that is known of one target.
type item struct {
	Target

	judge   *health.Judge // nil while its kind is not found
	read    bool          // the API server has answered, with the object or without
	object  *snapshot     // nil if it is not there
	existed bool          // at some time during the wait
	problem error         // why object may be out of date

	question      question
	asked         time.Time // when the question last changed
	status        uint64
	statusWritten bool // since asked

	standing standing
}

// question is what a status should be the answer to. A status from before it changed proves nothing.
type question struct {
	uid, version string
	spec         uint64
	generation   int64
	arrived      bool
}

// track notices status writes. The times in managedFields cannot: they are coarse, and an apply that changes no field moves none.
func (it *item) track(r release, now time.Time) {
	q, status := question{arrived: it.arrived(r)}, uint64(0)
	if o := it.object; o != nil {
		q.uid, q.version, q.spec, status = o.UID, it.Ref.Kind.Version, o.spec, o.status
		if !it.judge.Kind().NoSubresource { // Without one, a status write raises the generation too.
			q.generation = o.Generation
		}
	}
	if q != it.question || it.asked.IsZero() {
		it.question, it.asked, it.statusWritten = q, now, false
	} else if status != it.status {
		it.statusWritten = true
	}
	it.status = status
}

// release is what the targets together show.
type release struct {
	tagged    bool // some manifest has a deployment-id
	arrived   bool // every such ID is in the cluster
	unseeable bool // the user may read none of the objects that have one
	anyFound  bool // some object shows that the release was applied
}

// arrived reports whether the cluster has the object as its manifest describes it. One without a
// deployment-id, as of a kind that must hold none, is taken to come with the others.
func (it *item) arrived(r release) bool {
	if it.deploymentID == "" || it.expired() {
		return r.arrived
	}
	return it.object != nil && it.object.DeploymentID == it.deploymentID
}

// expired reports an object that may have finished, and been deleted, before the wait began.
func (it *item) expired() bool { return it.expires && it.read && !it.existed }

// holdsUpRelease reports whether its own deployment-id has yet to come.
func (it *item) holdsUpRelease(goal Goal) bool {
	gone := it.expires && it.read && it.object == nil
	return it.deploymentID != "" && !gone && !it.excused(goal) && !it.arrived(release{})
}

// excused reports an object that may not be read, and that a release can be judged without. A deployer's role seldom
// covers Secrets or CRDs, and a CRD that is not established shows in its objects.
func (it *item) excused(goal Goal) bool {
	isCRD := it.InRelease && it.Ref.Kind.Resource() == kube.CRDs.Resource()
	return apierrors.IsForbidden(it.problem) && (isCRD && !goal.Create || it.whyUnjudged(it.judge, goal) != "")
}
