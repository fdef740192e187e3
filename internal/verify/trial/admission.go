package trial

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/google/uuid"
	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"genstamp.io/genstamp/internal/core/stamp"
)

// rehearsal is what a patch would do to the sample.
type rehearsal struct {
	refusal       string
	before, after string // the JSON of all but metadata and status
	raises        bool   // the generation
}

func (t *trial) rehearse(ctx context.Context, patch Patch) rehearsal {
	before, err := t.cluster.resource(t.sample).Get(ctx, t.sample.Name, metav1.GetOptions{})
	if err != nil {
		t.abort(fmt.Errorf("reading %s: %w", t.sample, err))
		return rehearsal{}
	}
	after, refusal := t.send(ctx, patch, true)
	if after == nil {
		return rehearsal{refusal: cmp.Or(whyInapplicable(patch, before), refusal)}
	}
	return rehearsal{before: desiredState(before), after: desiredState(after), raises: after.GetGeneration() > before.GetGeneration()}
}

// whyInapplicable says what is wrong with a JSON patch, which the API server does not.
func whyInapplicable(patch Patch, o *unstructured.Unstructured) string {
	if patch.Type != types.JSONPatchType {
		return ""
	}
	text, _ := o.MarshalJSON() // It was read from JSON.
	operations, err := jsonpatch.DecodePatch(patch.Body)
	if err == nil {
		_, err = operations.Apply(text)
	}
	if err != nil {
		return "as a list it is a JSON patch, and " + err.Error()
	}
	return ""
}

// send returns the patched sample, or else a refusal. Any other error aborts the run.
func (t *trial) send(ctx context.Context, patch Patch, dryRun bool) (patched *unstructured.Unstructured, refusal string) {
	patched, err := t.cluster.patch(ctx, t.sample, patch, dryRun)
	switch {
	case isRefusal(err):
		return nil, err.Error()
	case err != nil:
		t.abort(fmt.Errorf("writing %s: %w", t.sample, err))
		return nil, ""
	}
	return patched, ""
}

func desiredState(o *unstructured.Unstructured) string {
	o = o.DeepCopy()
	for _, field := range []string{"metadata", "status", stamp.BumpField} {
		delete(o.Object, field)
	}
	text, _ := json.Marshal(o.Object) // It was read from JSON.
	return string(text)
}

// obstacle says why the patch is of no use as a change, or is empty.
func (r rehearsal) obstacle() string {
	switch {
	case r.refusal != "":
		return "is refused: " + r.refusal
	case r.before == r.after:
		return "changes nothing in the sample's spec"
	}
	return ""
}

// undo returns the patch that takes this one back.
func (r rehearsal) undo() Patch {
	body, _ := jsonpatch.CreateMergePatch([]byte(r.after), []byte(r.before)) // Both are objects.
	return Patch{types.MergePatchType, body}
}

func newID() string { return "verify-" + uuid.NewString()[:8] }

// annotate returns the patch that gives each of these annotations the value id.
func annotate(id string, keys ...string) Patch {
	var patch struct {
		Metadata struct {
			Annotations map[string]string `json:"annotations"`
		} `json:"metadata"`
	}
	patch.Metadata.Annotations = map[string]string{}
	for _, key := range keys {
		patch.Metadata.Annotations[key] = id
	}
	body, _ := json.Marshal(patch) // It holds only text.
	return Patch{types.MergePatchType, body}
}

func bump() Patch { return annotate(newID(), stamp.RedeployKey) }

// redeploy returns a redeploy as the stamp would leave it on a stamped kind, or as much of one as admission bears.
func (t *trial) redeploy() Patch {
	var keys []string
	if !t.run.Admission.HarmedByID() {
		keys = append([]string{stamp.IDKey}, t.Config.StampSettingsOf(t.sample.Kind.Resource()).CopyTo...)
	}
	if t.run.Admission.CanRedeploy() {
		keys = append(keys, stamp.RedeployKey)
	}
	return annotate(newID(), keys...)
}

// tryID finds out, without harming the sample, what other webhooks make of a new ID.
func (t *trial) tryID(ctx context.Context) {
	id := newID()
	withID := t.rehearse(ctx, annotate(id, stamp.IDKey))
	if strings.Contains(withID.after, id) {
		t.run.Admission.IDInSpec = true
	}
	if withID.refusal == "" {
		return
	}
	// A kind may allow no update at all.
	if t.run.Latest().ID != "" || t.rehearse(ctx, annotate("")).refusal == "" {
		t.run.Admission.IDRefused = withID.refusal
	}
}

// tryBump finds out whether a redeploy raises the generation.
func (t *trial) tryBump(ctx context.Context) {
	bumped := t.rehearse(ctx, bump())
	t.run.Admission.BumpRefused = bumped.refusal
	t.run.Admission.BumpIgnored = bumped.refusal == "" && !bumped.raises
}
