package applier

import (
	"strings"

	"genstamp.io/genstamp/internal/core/object"
)

// argoOperation is an Application's last sync, or the one that runs.
type argoOperation struct {
	Phase      string      `json:"phase"`
	Message    string      `json:"message"`
	RetryCount int         `json:"retryCount"`
	StartedAt  object.Time `json:"startedAt"`
	Operation  struct {
		Sync struct {
			argoRevisions

			DryRun bool `json:"dryRun"`
		} `json:"sync"`
	} `json:"operation"`
	SyncResult struct {
		argoRevisions

		Resources []struct {
			Kind      string `json:"kind"`
			Name      string `json:"name"`
			HookPhase string `json:"hookPhase"` // of every object, and not only of hooks
			Message   string `json:"message"`
		} `json:"resources"`
	} `json:"syncResult"`
}

// failure adds a line for each object that failed. Of a hook, the message says only that some task did.
func (o argoOperation) failure() string {
	lines := []string{o.Message}
	for _, r := range o.SyncResult.Resources {
		failed := r.HookPhase == "Failed" || r.HookPhase == "Error"
		if failed && (r.Message == "" || !strings.Contains(o.Message, r.Message)) {
			lines = append(lines, strings.TrimSuffix(r.Kind+"/"+r.Name+" failed: "+r.Message, ": "))
		}
	}
	return strings.Join(lines, "\n")
}

// attempt prefers the result's revisions, as the request may name a branch.
func (o argoOperation) attempt() Attempt {
	revisions := o.SyncResult.all()
	if len(revisions) == 0 {
		revisions = o.Operation.Sync.all()
	}
	switch {
	case o.Phase == "Succeeded":
		return attemptAt(Applied, "", revisions...)
	case !o.isRunning(), o.RetryCount > 0: // Between tries it is Running, with the error as its message.
		return attemptAt(Failed, o.failure(), revisions...)
	}
	return attemptAt(Applying, strings.TrimSuffix("a sync is running: "+o.Message, ": "), revisions...)
}

func (o argoOperation) isRunning() bool { return o.Phase == "Running" || o.Phase == "Terminating" }
