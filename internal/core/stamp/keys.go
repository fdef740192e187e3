package stamp

// KeyPrefix begins every annotation of genstamp's.
const KeyPrefix = "genstamp.io/"

// FieldManager is that of the CLI and the monitor. It must not start with "kubectl": Flux strips
// the fields of such managers.
const FieldManager = "genstamp"

// The annotations of the stamp.
const (
	// IDKey holds the deploy that an object last received.
	IDKey = "genstamp.io/correlation-id"
	// StampedForKey holds "<generation>/<digest>" of the desired state that the ID was issued for.
	StampedForKey = "genstamp.io/stamped-for"
	// HistoryKey lists the last deploys, if stamp.history is set.
	HistoryKey = "genstamp.io/history"
	// RedeployKey asks for a deploy. The CLI and wake rules write it.
	RedeployKey = "genstamp.io/redeploy"
	// DeploymentIDKey names a deploy. Pipelines write it.
	DeploymentIDKey = "genstamp.io/deployment-id"
)

// BumpField is the top-level field that raises a custom resource's generation. The API server
// compares the old and new object before it prunes unknown fields, so the field counts as a
// change. It is stored, and pruned whenever the object is read.
const BumpField = "genstampRedeploy"

// MaxIDLength is the longest correlation ID.
const MaxIDLength = 128

// UsableID reports whether value can be a correlation ID: 1 to 128 printable ASCII characters.
func UsableID(value string) bool { return usableID([]byte(value)) }

func usableID(value []byte) bool {
	for _, c := range value {
		if c < ' ' || c > '~' {
			return false
		}
	}
	return len(value) > 0 && len(value) <= MaxIDLength
}
