package workload

import (
	"slices"
	"time"
)

const (
	// A run that was shorter than shortRun, and ended within recently, may be part of a crash loop.
	shortRun, recently = 2 * time.Minute, 10 * time.Minute
	// hopelessCrashes spares a container that crashes once or twice while its database starts.
	hopelessCrashes = 3
	// kubeletDelay is the time that a kubelet is given to report a container that it has stopped.
	kubeletDelay = 5 * time.Second
)

// Shortfall is how a pod has yet to show that it keeps running. The zero value is none.
type Shortfall struct {
	Container  string
	Has, Needs time.Duration // of uptime
	Crashed    bool          // it is down, or must outlast a short run
}

// Shortfall returns that of the container which has the longest to go. Watched is how long the pod has been seen with
// the containers that run now, which counts where the node's clock is ahead.
func (p *Pod) Shortfall(minimum, watched time.Duration, now time.Time) (worst Shortfall) {
	for _, c := range p.containers {
		hasFinished := p.RunsOnce && c.ended != nil && c.ended.ExitCode == 0
		if c.role == initContainer || hasFinished {
			continue
		}
		if c.started.IsZero() {
			return Shortfall{Container: c.name, Needs: minimum, Crashed: true}
		}
		s := Shortfall{Container: c.name, Has: max(now.Sub(c.started), watched), Needs: minimum}
		if c.endedRecently(now) && c.previous.isShort() {
			s.Needs, s.Crashed = max(minimum, 2*c.previous.length()), true
		}
		if s.Needs-s.Has > worst.Needs-worst.Has {
			worst = s
		}
	}
	return worst
}

func (r *run) isShort() bool { return r.length() < shortRun }

func (c container) endedRecently(now time.Time) bool {
	return c.previous != nil && now.Sub(c.previous.FinishedAt.Time) < recently
}

// FailingProbe returns the container whose liveness probe is failing, or "". Only Events show that before it has ended,
// and the probing stops while it is given its grace period.
func (p *Pod) FailingProbe(events []Event, now time.Time) string {
	for _, c := range p.containers {
		failure := c.probeFailure(events, c.started, "Liveness")
		isRecent := failure != nil && now.Sub(failure.Last) < 2*c.probeEvery+time.Second // Its time is cut to the second.
		if c.probeEvery > 0 && (isRecent || c.isBeingKilled(events)) {
			return c.name
		}
	}
	return ""
}

// MayRunOldImage reports a pod whose spec was written while its containers ran, and none of which has started since.
// Image names cannot tell, as a runtime reports any alias. If the grace period passes and the kubelet has stopped none,
// the write was about something else.
func (p *Pod) MayRunOldImage(events []Event, now time.Time) bool {
	startedSince := func(c container) bool {
		return c.started.After(p.edited) || c.started.Equal(p.edited) && c.restarts > 0
	}
	isStopped := func(c container) bool { return !c.started.IsZero() && c.isBeingKilled(events) }
	mayBeStopped := now.Before(p.stopsBy()) && !slices.ContainsFunc(p.containers, startedSince)
	return !p.IsOver() && !p.edited.IsZero() && (mayBeStopped || slices.ContainsFunc(p.containers, isStopped))
}

// KeepsCrashing reports a container that has crashed three times, the last of them after the given time.
func (p *Pod) KeepsCrashing(since time.Time) bool {
	return slices.ContainsFunc(p.containers, func(c container) bool {
		crashes, last := c.restarts, c.lastRun()
		if c.ended != nil || c.waiting != nil && c.waiting.Reason == "CrashLoopBackOff" {
			crashes++ // It has not been started again yet.
		}
		hasFinished := last != nil && last.ExitCode == 0 && (c.role == initContainer || p.RunsOnce)
		isOld := last != nil && !last.FinishedAt.IsZero() && !last.FinishedAt.After(since)
		return last != nil && !hasFinished && !isOld && last.isShort() && crashes >= hopelessCrashes
	})
}

func (c container) lastRun() *run {
	if c.ended != nil {
		return c.ended
	}
	return c.previous
}

// HasInvalidImage reports an image name that no registry can have.
func (p *Pod) HasInvalidImage() bool { return p.waitsFor("InvalidImageName") }

// CannotStart reports a missing image or a missing key. Either may still come.
func (p *Pod) CannotStart(events []Event) bool {
	lacksMountedKey := !p.mounted && p.LastStart().IsZero() && slices.ContainsFunc(events, Event.isOfMissingKey)
	return lacksMountedKey || p.waitsFor("ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "CreateContainerConfigError")
}

func (p *Pod) waitsFor(reasons ...string) bool {
	return slices.ContainsFunc(p.containers, func(c container) bool {
		return c.waiting != nil && slices.Contains(reasons, c.waiting.Reason)
	})
}
