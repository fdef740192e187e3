package doctor

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/google/uuid"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/pkg/config"
)

// dryRunResult is what dry runs showed about one kind.
type dryRunResult struct {
	stampDenial, historyDenial, bumpDenial *denial
	// locked is true if an object already holds keys that are refused, so that no write to it passes.
	locked bool
	// stamped and unstamped say whether a redeploy got an ID from the webhook, and whether one did not.
	stamped, unstamped bool
	bumped             []*summary // those whose generation a redeploy raised
	lastErr            error      // the last reason why an object showed nothing
}

type denial struct {
	sample *summary
	err    error
}

// dryRunner dry-runs writes to the objects of one kind.
type dryRunner struct {
	client *kube.Client
	// viaWebhook is true if the stamp webhook takes part, and so answers a request with keys and a bump of its own.
	viaWebhook bool
	settings   config.StampSettings
	dryRunResult
}

func (t *dryRunner) try(ctx context.Context, samples []*summary) dryRunResult {
	for _, o := range samples {
		err := t.tryObject(ctx, o)
		if err != nil && !apierrors.IsNotFound(err) {
			t.lastErr = err
		}
		// A webhook that hangs would cost its timeout for every object.
		if t.stampDenial != nil || t.bumpDenial != nil || isFailedCall(err) || ctx.Err() != nil {
			break
		}
	}
	return t.dryRunResult
}

func (t *dryRunner) tryObject(ctx context.Context, o *summary) error {
	generation := o.generation
	if !o.controlled {
		withHistory := t.stampWrite()
		withHistory.Annotations[stamp.HistoryKey] = new(`[{"id":"doctor","generation":1,"deployedBy":"doctor"}]`)
		reply, err := t.send(ctx, o, withHistory)
		if denied := err; isDenial(denied) {
			if reply, err = t.send(ctx, o, t.stampWrite()); err == nil {
				t.historyDenial = &denial{o, denied}
			}
		}
		switch {
		case isDenial(err):
			return t.explainStampDenial(ctx, o, err)
		case err != nil:
			return err
		}
		generation = reply.Generation
	}
	return t.tryRedeploy(ctx, o, generation)
}

// stampWrite sets the keys that genstamp writes. The webhook leaves such a write as it is.
func (t *dryRunner) stampWrite() write {
	w := setting(append([]string{stamp.IDKey}, t.settings.CopyTo...)...)
	w.Annotations[stamp.StampedForKey] = new("1/0123456789abcdef")
	if !t.viaWebhook { // Otherwise it brings the bump, and has a dry run of its own.
		w.Annotations[stamp.RedeployKey] = w.Annotations[stamp.IDKey]
	}
	return w
}

// explainStampDenial blames the stamp only if a write without it passes.
func (t *dryRunner) explainStampDenial(ctx context.Context, o *summary, denied error) error {
	_, err := t.send(ctx, o, write{})
	if held := o.annotations.genstampKeys(); isDenial(err) && len(held) > 0 {
		// The webhook puts back a stamp that a write drops, except on an owned object. A policy may spare
		// owned objects too, so the stamp must still be refused on one, or be named.
		_, withErr := t.send(ctx, o, t.stampWrite().owned())
		_, withoutErr := t.send(ctx, o, removing(held...).owned())
		if t.locked = isDenial(withErr) && withoutErr == nil || strings.Contains(err.Error(), stamp.KeyPrefix); t.locked {
			err = nil
		}
	}
	if err != nil {
		return err
	}
	t.stampDenial = &denial{o, denied}
	return t.tryRedeploy(ctx, o, o.generation) // On a kind that is not stamped it leaves no key, and may pass.
}

func (t *dryRunner) tryRedeploy(ctx context.Context, o *summary, generation int64) error {
	if !t.viaWebhook {
		return nil
	}
	request := setting(stamp.RedeployKey)
	reply, err := t.send(ctx, o, request)
	if isFailedCall(err) { // Once may be chance. Twice, where other writes pass, is a webhook that the bump breaks.
		reply, err = t.send(ctx, o, request)
	}
	switch {
	case isDenial(err) || isFailedCall(err):
		return t.explainRedeployDenial(ctx, o, err)
	case err != nil:
		return err
	}
	if !o.controlled {
		answered := reply.CorrelationID == *request.Annotations[stamp.RedeployKey]
		t.stamped, t.unstamped = t.stamped || answered, t.unstamped || !answered
	}
	if reply.Generation > generation {
		t.bumped = append(t.bumped, o)
	}
	return nil
}

// explainRedeployDenial tells a refused bump from a refused key, and both from a refusal of any write.
func (t *dryRunner) explainRedeployDenial(ctx context.Context, o *summary, denied error) error {
	if strings.Contains(denied.Error(), stamp.BumpField) {
		t.bumpDenial = &denial{o, denied}
		return nil
	}
	if t.stampDenial != nil {
		return nil
	}
	if _, err := t.send(ctx, o, write{}); err != nil {
		return err
	}
	switch refused := t.refusesRequestKeys(ctx, o); {
	case !refused:
		t.bumpDenial = &denial{o, denied}
	case o.controlled: // It is never stamped, so there is nothing to turn off.
		return denied
	default:
		t.stampDenial = &denial{o, denied}
	}
	return nil
}

// refusesRequestKeys sends the other request annotation, which brings the same bump, except on an owned object.
func (t *dryRunner) refusesRequestKeys(ctx context.Context, o *summary) bool {
	request := setting(stamp.DeploymentIDKey)
	_, err := t.send(ctx, o, request)
	switch {
	case !o.Kind.IsCustom(): // It has no bump.
		return true
	case !t.settings.Enabled: // The webhook takes the redeploy key off, so only the bump is left.
		return false
	case o.controlled:
		return isDenial(err)
	case err == nil:
		return true
	}
	_, err = t.send(ctx, o, request.owned())
	return isDenial(err)
}

func (t *dryRunner) send(ctx context.Context, o *summary, w write) (object.Object, error) {
	patch, err := json.Marshal(struct {
		Metadata write `json:"metadata"`
	}{w})
	if err != nil {
		return object.Object{}, err
	}
	reply, err := t.client.DryRunPatch(ctx, o.Ref, patch)
	return reply.Object, err
}

// write is a merge patch of an object's metadata. A nil annotation is removed.
type write struct {
	Annotations map[string]*string      `json:"annotations,omitempty"`
	Owners      []metav1.OwnerReference `json:"ownerReferences,omitempty"`
}

// setting gives the keys a new ID.
func setting(keys ...string) write { return annotating(keys, new(uuid.NewString())) }

func removing(keys ...string) write { return annotating(keys, nil) }

func annotating(keys []string, value *string) write {
	w := write{Annotations: map[string]*string{}}
	for _, key := range keys {
		w.Annotations[key] = value
	}
	return w
}

// owned gives the object a controller owner, so that the webhook leaves its annotations alone.
func (w write) owned() write {
	w.Owners = []metav1.OwnerReference{{APIVersion: "v1", Kind: "ConfigMap", Name: "genstamp-doctor", UID: "00000000-0000-0000-0000-000000000000", Controller: new(true)}}
	return w
}

// isDenial reports whether a webhook or an admission policy refused a write. Each picks its own
// status code, so only the API server's wording tells.
func isDenial(err error) bool {
	return statusContains(err, " denied the request") || statusContains(err, " denied request")
}

func isFailedCall(err error) bool { return statusContains(err, "failed calling webhook") }

func statusContains(err error, text string) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	return ok && strings.Contains(status.Error(), text)
}
