package redeploy

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/go-json-experiment/json"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/pkg/config"
)

// Refusal is an error that will come again until someone changes the cluster or the configuration.
type Refusal struct{ error }

func (r Refusal) Unwrap() error { return r.error }

// IsRefusal reports whether err holds a Refusal.
func IsRefusal(err error) bool { return errors.As(err, new(Refusal)) }

// Send writes a request for the object before, and returns the object as admission left it.
//
// On an object that is not stamped, a new annotation may restart pods. The webhook takes the request
// off again there, so Send writes only after a dry run has shown that no trace of it stays.
func Send(ctx context.Context, client *kube.Client, ref object.Ref, cfg *config.Config, before object.Object, request kube.Annotation) (object.Object, error) {
	id := request.Values[stamp.RedeployKey]
	parse := func(data []byte) (reply, error) {
		return readReply(data, cfg, ref.Kind, before, id)
	}
	// The object may name the key anyway, as a policy does. An empty dry run shows how often; a refused one counts as never.
	usualTraces := sync.OnceValue(func() int {
		plain, _ := kube.Annotate(ctx, client, ref, kube.Annotation{UID: request.UID, Values: map[string]string{}, DryRun: true}, parse)
		return plain.traces
	})
	send := func(request kube.Annotation) (reply, error) {
		after, err := kube.Annotate(ctx, client, ref, request, parse)
		if err != nil {
			return after, explainDenial(ctx, client, ref, cfg, request, err)
		}
		if err := after.leftTrace(before, usualTraces, request.DryRun); err != nil {
			return after, Refusal{err}
		}
		return after, nil
	}
	rehearsal := request
	rehearsal.DryRun = true
	after, err := send(rehearsal)
	// A request that is taken off and gets no bump would only leave an entry in managedFields.
	useless := after.Treatment == stamp.LeftAsSent && after.Generation == before.Generation
	if after.Redeploy != id { // The webhook leaves it as sent, whatever cfg says, and takes off no other key.
		request.Values = map[string]string{stamp.RedeployKey: id}
	}
	if err == nil && !request.DryRun && !useless {
		after, err = send(request)
	}
	return after.Object, err
}

// reply is the object as admission left it.
type reply struct {
	object.Object

	traces int // how often the request's key and ID stand in its labels, annotations and desired state
}

func readReply(data []byte, cfg *config.Config, kind object.Kind, before object.Object, id string) (r reply, err error) {
	r.Object, err = object.Parse(data)
	r.Treatment = cfg.StampSettingsOf(kind.Resource()).TreatmentOf(stamp.Parse(data))
	quotedID, _ := json.Marshal(id)
	count := func(text []byte) {
		r.traces += bytes.Count(text, []byte(stamp.RedeployKey)) + bytes.Count(text, quotedID[1:len(quotedID)-1])
	}
	mirrored := false
	var members, metadata map[string]object.Raw
	object.Raw(data).Into(&members)
	for name, value := range members {
		switch name {
		case "apiVersion", "kind", "status", stamp.BumpField:
		case "metadata":
			value.Into(&metadata)
			count(metadata["labels"])
			count(metadata["annotations"])
		default:
			count(value)
			mirrored = mirrored || bytes.Contains(value, quotedID[1:])
		}
	}
	// Without the configuration, only the webhook's answer shows a stamped kind: a new ID, or an owned object's bump.
	bumped := r.Owned && r.Redeploy == id && r.Generation > before.Generation && !mirrored
	if cfg.IsStandIn() && (r.CorrelationID != before.CorrelationID || bumped) {
		r.Treatment = stamp.Stamped
	}
	return r, err
}

// leftTrace returns an error if the request stays anywhere in an object that must not hold it.
// The webhook's taking it off shows such an object too, where the configuration at hand is another.
func (r reply) leftTrace(before object.Object, usualTraces func() int, dryRun bool) error {
	takenOff, stamped := r.Redeploy == before.Redeploy, r.Treatment == stamp.Stamped
	var why string
	switch {
	case takenOff && (!stamped || r.Generation > before.Generation) && r.traces > 0 && r.traces > usualTraces():
		why = mirroredFirst
	case stamped || takenOff:
		return nil
	case r.Terminating:
		why = beingDeleted
	case r.CorrelationID != before.CorrelationID:
		why = "the webhook stamps this kind all the same. If its configuration sets `enabled: true` here, pass that with --config"
	default:
		why = unanswered
	}
	if !dryRun {
		return fmt.Errorf(notKnownSafe+"%s has stayed, as the webhook answered the dry run and not the write. "+
			"Its operator may now restart pods, and again when the key is removed", stamp.RedeployKey)
	}
	return fmt.Errorf(notKnownSafe+"%s would stay, so nothing was written: %s", stamp.RedeployKey, why)
}

const (
	notKnownSafe  = "an annotation is not known to be safe on this object, and "
	mirroredFirst = "another webhook copies annotations into the spec or the labels before genstamp can take this one off"
)
