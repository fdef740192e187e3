// Package workloads plays the controllers of Deployments, StatefulSets, DaemonSets and Jobs, on a control plane that has none.
// It writes their status, and makes no pods. A pod that another controller makes is reported as running.
package workloads

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/internal/verify/record"
)

// Stage is how far rollouts may get.
type Stage int

// The stages, in order.
const (
	Unseen   Stage = iota // the status is still that of the last generation
	UnderWay              // the generation is observed, and no new pod is ready
	Done
)

// Player remembers what it has reported. It is not safe for concurrent use.
type Player struct {
	// WriteStatus sends a merge patch to an object's status.
	WriteStatus func(ctx context.Context, object *record.Write, patch []byte) error
	// HoldJobs keeps Jobs and pods from getting anywhere. Otherwise they do so at once.
	HoldJobs bool

	reported map[string]report // by UID
}

type report struct {
	generation int64
	stage      Stage
	running    *record.Write // the workload as it last rolled out; nil if it never has
}

// Pending reports whether a workload among these needs new pods, and has not got them yet.
func (p *Player) Pending(live []*record.Write) bool {
	return slices.ContainsFunc(live, func(w *record.Write) bool { return w.IsWorkload() && needsPods(w, p.reported[w.UID].running) })
}

func needsPods(w, running *record.Write) bool {
	return w.Replicas > 0 && (running == nil || w.Template != running.Template || w.Replicas > running.Replicas)
}

// Play brings the objects up to a stage. A change that needs no new pod is done at once.
func (p *Player) Play(ctx context.Context, live []*record.Write, stage Stage) error {
	if p.reported == nil {
		p.reported = map[string]report{}
	}
	for _, w := range live {
		var err error
		switch _, seen := p.reported[w.UID]; {
		case w.IsWorkload():
			err = p.rollOut(ctx, w, stage)
		case seen, p.HoldJobs, w.Status.Suspended:
		case w.Is(record.Jobs):
			err = p.complete(ctx, w)
		case w.Is(record.Pods):
			err = p.report(ctx, w, runningPod(), report{})
		}
		if err != nil {
			return fmt.Errorf("playing the controller of %s: %w", w.Name(), err)
		}
	}
	return nil
}

func (p *Player) rollOut(ctx context.Context, w *record.Write, stage Stage) error {
	last := p.reported[w.UID]
	if !needsPods(w, last.running) {
		stage = Done
	}
	if stage == Unseen || last.generation == w.Generation && last.stage >= stage {
		return nil
	}
	next := report{generation: w.Generation, stage: stage, running: last.running}
	if stage == Done {
		next.running = w
	}
	return p.report(ctx, w, workloadStatus(w, next.running), next)
}

func (p *Player) complete(ctx context.Context, job *record.Write) error {
	err := p.report(ctx, job, completeJob("SuccessCriteriaMet", "Complete"), report{})
	if apierrors.IsInvalid(err) { // Kubernetes demands the first condition from 1.31 on, and refuses it before.
		return p.report(ctx, job, completeJob("Complete"), report{})
	}
	return err
}

func (p *Player) report(ctx context.Context, w *record.Write, status fields, next report) error {
	// With the resource version, no status lands on a newer spec, or on a successor of the same name.
	patch, err := json.Marshal(fields{"metadata": fields{"resourceVersion": fmt.Sprint(w.Revision)}, "status": status})
	if err == nil {
		err = p.WriteStatus(ctx, w, patch)
	}
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) || kube.IsTemporary(err) {
		return nil // The next Play tries again.
	}
	if err == nil {
		p.reported[w.UID] = next
	}
	return err
}
