package redeploy

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/internal/text/jsonscan"
	"genstamp.io/genstamp/pkg/config"
)

// Refusal is an error that will come again until someone changes the cluster or the configuration.
type Refusal struct{ error }

func (r Refusal) Unwrap() error { return r.error }

// IsRefusal reports whether err holds a Refusal.
func IsRefusal(err error) bool { return errors.As(err, new(Refusal)) }

// IsStamped reports whether the webhook gives an object, as JSON, genstamp's annotations.
func IsStamped(cfg config.Stamp, resource string, data []byte) bool {
	settings := cfg.SettingsOf(resource)
	if cfg.HasPlainManagers() {
		settings = settings.ForManagers(cfg, stamp.Read(jsonscan.NewReader(data)).SpecManagers())
	}
	return settings.Enabled
}

// Send writes a request for the object before, and returns the object as admission left it.
//
// On an object that is not stamped, a new annotation may restart pods. The webhook takes the request
// off again there, so Send writes only after a dry run has shown that no trace of it stays.
func Send(ctx context.Context, client *kube.Client, ref object.Ref, cfg config.Stamp, before object.Object, request kube.Annotation) (object.Object, error) {
	id := request.Values[stamp.RedeployKey]
	parse := func(data []byte) (reply, error) { return readReply(data, cfg, ref.Kind, before, id) }
	dryRuns := []bool{true, false}
	if request.DryRun {
		dryRuns = []bool{true}
	}
	var after reply
	for _, request.DryRun = range dryRuns {
		var err error
		after, err = kube.Annotate(ctx, client, ref, request, parse)
		if err != nil {
			return after.Object, explainDenial(ctx, client, ref, cfg, request, err)
		}
		if err := after.leftTrace(before, request.DryRun); err != nil {
			return after.Object, Refusal{err}
		}
	}
	return after.Object, nil
}

// reply is the object as admission left it.
type reply struct {
	object.Object

	stamped  bool // by the configuration
	mirrored bool // the request is somewhere outside metadata
}

func readReply(data []byte, cfg config.Stamp, kind object.Kind, before object.Object, id string) (r reply, err error) {
	r.Object, err = object.Parse(data)
	r.stamped = IsStamped(cfg, kind.Resource(), data)
	// A mirror of an earlier request may still be there, so then only this one's value counts.
	trace := []byte(stamp.RedeployKey)
	if before.Redeploy != "" {
		quoted, _ := json.Marshal(id)
		trace = fmt.Appendf(nil, "%q:%s", stamp.RedeployKey, quoted)
	}
	members := jsonscan.NewReader(data)
	for name := range members.Members() {
		if string(name) != "metadata" && string(name) != "status" {
			r.mirrored = r.mirrored || bytes.Contains(members.Raw(), trace)
		}
	}
	return r, err
}

// leftTrace returns an error if the request stays anywhere in an object that must not hold it.
// The webhook's taking it off shows such an object too, where the configuration at hand is another.
func (r reply) leftTrace(before object.Object, dryRun bool) error {
	takenOff := r.Redeploy == before.Redeploy
	var why string
	switch {
	case r.mirrored && takenOff && r.Generation > before.Generation:
		why = mirroredFirst
	case r.stamped || takenOff:
		return nil
	case r.Terminating:
		why = beingDeleted
	case r.CorrelationID != before.CorrelationID:
		why = "the webhook stamps this kind all the same. If its configuration sets `enabled: true` here, pass that with --config"
	default:
		why = unanswered
	}
	if !dryRun {
		return fmt.Errorf("this object must hold none of genstamp's annotations, and %s has stayed, as the webhook answered the dry run and not the write. Its operator may now restart pods, and again when the key is removed", stamp.RedeployKey)
	}
	return fmt.Errorf("this object must hold none of genstamp's annotations, and %s would stay, so nothing was written: %s", stamp.RedeployKey, why)
}

const mirroredFirst = "another webhook copies annotations into the spec before genstamp can take this one off"
