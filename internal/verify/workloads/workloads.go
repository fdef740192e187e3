// Package workloads plays Kubernetes' own controllers and the kubelet, on a control plane that has none.
// It makes the pods of workloads, ends Jobs, binds claims and lists the endpoints of Services. No container runs.
package workloads

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/dynamic"

	"genstamp.io/genstamp/internal/verify/record"
)

// Stage is how far rollouts may get.
type Stage int

// The stages, in order.
const (
	Unseen     Stage = iota // the status is still that of the last generation
	Seen                    // the generation is observed, and the pods are the old ones
	SideBySide              // new pods stand beside old ones, and are not ready
	Done
)

// Player remembers what it has done. It is not safe for concurrent use.
type Player struct {
	// HoldJobs keeps Jobs, and pods that the operator makes, from getting anywhere. Otherwise they do so at once.
	HoldJobs bool

	store
	rollouts map[string]*rollout // by the workload's UID
	read     int                 // how many writes the last round knew of
	stage    Stage               // of the last round
}

// New returns a player that has done nothing yet. It calls warn for a pod that the API server refuses.
func New(client dynamic.Interface, warn func(text string)) *Player {
	return &Player{store: newStore(client, warn), rollouts: map[string]*rollout{}}
}

// Pending reports whether a workload among these needs new pods, and has not got them yet.
func (p *Player) Pending(live []*record.Write) bool {
	return slices.ContainsFunc(live, func(w *record.Write) bool {
		return w.IsWorkload() && p.rolloutOf(w).needsPods(w)
	})
}

// Replacing reports whether a workload among these has pods that are to be replaced.
func (p *Player) Replacing(live []*record.Write) bool {
	return p.Pending(record.Where(live, func(w *record.Write) bool {
		return w.IsWorkload() && p.rolloutOf(w).running != nil
	}))
}

// Play brings the objects of a run up to a stage. A change that needs no new pod is done at once.
func (p *Player) Play(ctx context.Context, run *record.Run, stage Stage) error {
	if len(run.Writes) == p.read && stage == p.stage && !p.unfinished {
		return nil
	}
	p.beginRound(record.Where(run.Writes[p.read:], func(w *record.Write) bool { return w.Deleted }))
	p.read, p.stage = len(run.Writes), stage
	live := run.Live()
	for _, w := range live {
		if err := p.play(ctx, w, live); err != nil {
			return fmt.Errorf("playing the controller of %s: %w", w.Name(), err)
		}
	}
	return p.sweep(ctx, "")
}

func (p *Player) play(ctx context.Context, w *record.Write, live []*record.Write) error {
	switch {
	case w.IsWorkload():
		return p.rollOut(ctx, w, p.stage)
	case w.Is(record.Claims):
		return p.report(ctx, w, boundClaim(w))
	case w.Is(record.Services):
		return p.expose(ctx, w, live)
	case w.Played, p.HoldJobs, p.hasReported(w), w.Status.Suspended:
	case w.Is(record.Jobs):
		return p.complete(ctx, w)
	case w.Is(record.Pods):
		return p.report(ctx, w, runningPod(w.Ref.Key, podSpecOf(w)))
	}
	return nil
}

func (p *Player) complete(ctx context.Context, job *record.Write) error {
	err := p.report(ctx, job, completeJob("SuccessCriteriaMet", "Complete"))
	if apierrors.IsInvalid(err) { // Kubernetes demands the first condition from 1.31 on, and refuses it before.
		return p.report(ctx, job, completeJob("Complete"))
	}
	return err
}
