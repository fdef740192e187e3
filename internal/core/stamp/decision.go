package stamp

// Decision is what to do to a write. It has no way to deny one.
type Decision struct {
	Patch    []Operation // empty leaves the write as it was sent
	Cause    Cause       // set if there is a patch
	ID       string      // the ID that the patch leaves on the object, if it concerns one
	Round    Round       // set if the patch may be part of a fight with a client
	Warnings []string

	YieldingPatch []Operation // replaces Patch once the webhook yields
	Withdrawn     string      // the ID of a first pass that Patch takes back

	NoRoom      NoRoom // set if the stamp was skipped for its size
	WithheldFor string // the strict webhook that the bump was withheld for
	CopiedBy    *Owner // the owner that has put an ID into this object's pod template
}

// Cause says why a write was patched.
type Cause string

// The causes of a new ID.
const (
	Created    Cause = "create"
	Requested  Cause = "request"
	Changed    Cause = "change"
	Redeployer Cause = "redeployer"
)

// The causes of a patch that issues no ID.
const (
	// Kept is a write that already carries its ID: a restore, or a second pass of one write.
	Kept Cause = "kept"
	// PutBack undoes a dropped or overwritten stamp, or one from a first pass that proved needless.
	PutBack Cause = "put-back"
	// OwnedRedeploy raises the generation of an object that has a controller owner.
	OwnedRedeploy Cause = "owned-redeploy"
	// UnstampedRedeploy takes a request off an object that is left as sent, and raises its generation.
	UnstampedRedeploy Cause = "unstamped-redeploy"
	// BumpOnly raises the generation of an object that is left as sent, for a new request or a redeployer.
	BumpOnly Cause = "bump-only"
)

// Causes lists every cause.
var Causes = []Cause{Created, Requested, Changed, Redeployer, Kept, PutBack, OwnedRedeploy, UnstampedRedeploy, BumpOnly}

// IssuesID reports whether the cause comes with a new ID.
func (c Cause) IssuesID() bool {
	return c == Created || c == Requested || c == Changed || c == Redeployer
}

// Fight is a way in which a client can undo a patch.
type Fight string

// The ways.
const (
	Rewrite  Fight = "rewrite"  // it writes the unchanged object again, with its own annotations
	Recreate Fight = "recreate" // it deletes the object and creates the same one again
)

// Round identifies a patch. A client that makes an object get the same one again and again is
// fighting the webhook. A changed spec or a new request gives another Round.
type Round struct {
	Fight Fight
	About string
	// IfWithdrawn is the ID of what looks like a change. It is a round only if second passes keep taking that ID back.
	IfWithdrawn string
}

// NoRoom names the limit that a stamp would have passed.
type NoRoom string

// The limits.
const (
	AnnotationsFull NoRoom = "annotations-full"
	ObjectFull      NoRoom = "object-full"
)
