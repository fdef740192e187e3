package doctor

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/kube"
)

// dryRunResult is what dry runs showed about one kind.
type dryRunResult struct {
	stampDenial, historyDenial, bumpDenial *denial
	sawDenial                              bool
	locks                                  []lock
	mirror                                 *mirrored
	// stamped and unstamped say whether a redeploy got an ID from the webhook, and whether one did not.
	stamped, unstamped bool
	bumped             []*summary // those whose generation a redeploy raised
	lastErr            error      // the last reason why an object showed nothing
}

type denial struct {
	sample *summary
	err    error
}

// mirrored is an annotation that a dry run set, and that another webhook put into the spec.
type mirrored struct {
	sample *summary
	place  jsontext.Pointer // within the spec
}

// dryRunner dry-runs writes to the objects of one kind.
type dryRunner struct {
	client *kube.Client
	// viaWebhook is true if the stamp webhook takes part, and so answers a request with keys and a bump of its own.
	viaWebhook bool
	settings   stamp.Settings // of the kind
	dryRunResult
}

func (r *dryRunner) stamps(o *summary) bool {
	return r.settings.TreatmentUnder(o.specManagers) == stamp.Stamped
}

func (r *dryRunner) try(ctx context.Context, samples []*summary) {
	for _, o := range samples {
		err := r.tryObject(ctx, o)
		if err != nil && !apierrors.IsNotFound(err) {
			r.lastErr = err
		}
		// A webhook that hangs would cost its timeout for every object.
		if r.stampDenial != nil || r.bumpDenial != nil || isFailedCall(err) || ctx.Err() != nil {
			break
		}
	}
}

func (r *dryRunner) tryObject(ctx context.Context, o *summary) error {
	switch {
	case o.controlled:
	case r.stamps(o):
		return r.tryStamp(ctx, o)
	case o.holdsKeys(): // It gets no stamp, but a leftover one may have locked it.
		if _, err := r.send(ctx, o, write{}); err != nil {
			return err
		}
	}
	return r.tryRedeploy(ctx, o, o.generation)
}

func (r *dryRunner) tryStamp(ctx context.Context, o *summary) error {
	withHistory := r.stampWrite()
	withHistory.Annotations[stamp.HistoryKey] = new(`[{"id":"doctor","generation":1,"deployedBy":"doctor"}]`)
	reply, err := r.send(ctx, o, withHistory)
	if kube.IsDenial(err) {
		historyDenial := &denial{o, err}
		reply, err = r.send(ctx, o, r.stampWrite())
		if err == nil {
			r.historyDenial = historyDenial
		}
	}
	switch {
	case kube.IsDenial(err):
		return r.explainStampDenial(ctx, o, err)
	case err != nil:
		return err
	}
	return r.tryRedeploy(ctx, o, reply.Object.Generation)
}

// stampWrite sets the keys that genstamp writes. The webhook leaves such a write as it is.
func (r *dryRunner) stampWrite() write {
	w := setting(append([]string{stamp.IDKey}, r.settings.CopyTo...)...)
	w.Annotations[stamp.StampedForKey] = new("1/0123456789abcdef")
	if !r.viaWebhook { // Otherwise it brings the bump, and has a dry run of its own.
		w.Annotations[stamp.RedeployKey] = w.Annotations[stamp.IDKey]
	}
	return w
}

// explainStampDenial blames the stamp only if a write without it passes, or if it has locked the object.
func (r *dryRunner) explainStampDenial(ctx context.Context, o *summary, denied error) error {
	_, err := r.send(ctx, o, write{})
	if err != nil && r.explainByLock(ctx, o, err) == nil {
		return err
	}
	r.stampDenial = &denial{o, denied}
	return r.tryRedeploy(ctx, o, o.generation) // The bump may be refused too.
}

func (r *dryRunner) tryRedeploy(ctx context.Context, o *summary, generation int64) error {
	if !r.viaWebhook {
		return nil
	}
	request := setting(stamp.RedeployKey)
	reply, err := r.send(ctx, o, request)
	if isFailedCall(err) { // Once may be chance. Twice, where other writes pass, is a webhook that the bump breaks.
		reply, err = r.send(ctx, o, request)
	}
	switch {
	case kube.IsDenial(err) || isFailedCall(err):
		return r.explainRedeployDenial(ctx, o, err)
	case err != nil:
		return err
	}
	if !o.controlled && r.stamps(o) {
		answered := reply.Object.CorrelationID == *request.Annotations[stamp.RedeployKey]
		r.stamped, r.unstamped = r.stamped || answered, r.unstamped || !answered
	}
	if reply.Object.Generation > generation && r.mirror == nil { // A mirror raises it with no bump.
		r.bumped = append(r.bumped, o)
	}
	return nil
}

// explainRedeployDenial tells a refused bump from a refused key, and both from a refusal of any write.
func (r *dryRunner) explainRedeployDenial(ctx context.Context, o *summary, denied error) error {
	if strings.Contains(denied.Error(), stamp.BumpField) {
		r.bumpDenial = &denial{o, denied}
		return nil
	}
	if r.stampDenial != nil {
		return nil
	}
	if _, err := r.send(ctx, o, write{}); err != nil {
		return err
	}
	switch {
	case !r.refusesRequestKeys(ctx, o, denied):
		r.bumpDenial = &denial{o, denied}
	case o.controlled: // It is never stamped, so there is nothing to turn off.
		return denied
	default:
		r.stampDenial = &denial{o, denied}
	}
	return nil
}

// refusesRequestKeys reports whether a redeploy was denied for its annotation, and not for its bump.
func (r *dryRunner) refusesRequestKeys(ctx context.Context, o *summary, denied error) bool {
	if !o.Kind.IsCustom() { // It has no bump.
		return true
	}
	if !r.stamps(o) {
		// The webhook takes the key off, but one that runs before it may have put it into the spec. This key brings no bump.
		_, err := r.send(ctx, o, setting(stamp.KeyPrefix+"doctor"))
		return kube.IsDenial(err) && kube.Denier(err) == kube.Denier(denied)
	}
	// The other request annotation brings the same bump, except on an owned object.
	request := setting(stamp.DeploymentIDKey)
	_, err := r.send(ctx, o, request)
	switch {
	case o.controlled:
		return kube.IsDenial(err)
	case err == nil:
		return true
	}
	_, err = r.send(ctx, o, request.owned())
	return kube.IsDenial(err)
}

// send dry-runs a write, and notes what any reply may show.
func (r *dryRunner) send(ctx context.Context, o *summary, w write) (object.Document, error) {
	patch, err := json.Marshal(struct {
		Metadata write `json:"metadata"`
	}{w})
	if err != nil {
		return object.Document{}, err
	}
	reply, err := r.client.DryRunPatch(ctx, o.Ref, patch)
	r.sawDenial = r.sawDenial || kube.IsDenial(err)
	if r.mirror == nil {
		r.mirror = findMirror(o, w, reply.Spec)
	}
	return reply.Document, err
}

// findMirror looks in a reply's spec for the new ID that the write set.
func findMirror(o *summary, w write, spec object.Raw) *mirrored {
	for _, key := range []string{stamp.IDKey, stamp.RedeployKey} {
		id := w.Annotations[key]
		if id == nil || !bytes.Contains(spec, []byte(*id)) {
			continue
		}
		for text, place := range textsOf(spec) {
			if strings.Contains(text, *id) {
				return &mirrored{sample: o, place: place().Parent()}
			}
		}
	}
	return nil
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

func isFailedCall(err error) bool { return statusContains(err, "failed calling webhook") }

func statusContains(err error, text string) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	return ok && strings.Contains(status.Error(), text)
}
