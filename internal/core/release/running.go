package release

import (
	"slices"
	"strings"
	"time"

	"genstamp.io/genstamp/internal/core/health/readiness"
	"genstamp.io/genstamp/internal/core/workload"
)

// hopelessAfter is how long --fail-fast watches a missing image, a missing key or a refused pod. Any may be on its way.
const hopelessAfter = 30 * time.Second

// keepsRunning asks the object's pods. Where none can be seen, its own status has decided.
func (s *subject) keepsRunning() answer {
	switch {
	case !s.goal.asksOfTrees():
		return yes
	case s.Snapshot.Service != nil:
		return s.reachesPods()
	}
	return allOf(s.canStart, s.staysUp)
}

// pods returns those of the present revision, and the others.
func (s *subject) pods() (present, old []*Node) {
	w := s.workload()
	if s.pod() != nil {
		return []*Node{s.Node}, nil
	}
	for _, child := range s.Children {
		pods, revision := []*Node{child}, ""
		switch {
		case s.goal.IsSkipped(child.Ref), child.Link != Controlled:
			continue
		case child.pod() != nil:
			revision = child.pod().Revision
		case w != nil && child.workload() != nil:
			pods, revision = child.Children, child.workload().Revision
		default:
			continue
		}
		pods = slices.DeleteFunc(slices.Clone(pods), func(n *Node) bool { return n.pod() == nil || s.goal.IsSkipped(n.Ref) })
		if w == nil || revision == "" || revision == w.Revision {
			present = append(present, pods...)
		} else {
			old = append(old, pods...)
		}
	}
	return present, old
}

func alive(pods []*Node) []*Node {
	return slices.DeleteFunc(pods, func(n *Node) bool { return n.pod().IsOver() })
}

// canStart ends a hopeless wait. An unscheduled pod never does, since a node may come.
func (s *subject) canStart() answer {
	isSound := s.verdict.Readiness == readiness.Ready && s.staysUp().outcome <= Unverified
	if isSound || s.awaitsCure() {
		return yes
	}
	present, _ := s.pods()
	for _, n := range alive(present) {
		switch {
		case n.pod().HasInvalidImage() && (s.goal.FailFast || !s.Ref.Kind.IsCustom()):
			return is(Failed, because(imageIsInvalid))
		case !s.goal.FailFast:
		case n.pod().KeepsCrashing(s.newsSince()):
			return is(Failed, because(keepsCrashing))
		case s.hasBeenBlocked(n):
			return is(Failed, because(cannotStart, hopelessAfter.String()))
		}
	}
	if s.goal.FailFast && s.workload() != nil && s.hasBeenBlocked(s.Node) {
		return is(Failed, because(podsAreRefused, hopelessAfter.String()))
	}
	return yes
}

func (s *subject) hasBeenBlocked(n *Node) bool {
	since := s.memory.of(n).blockedSince
	return !since.IsZero() && s.now.Sub(since) >= hopelessAfter && s.now.Sub(n.lastMade()) >= hopelessAfter
}

// isBlocked reports a pod that lacks its image or a key, or a workload whose pods are refused.
func (n *Node) isBlocked() bool {
	if pod := n.pod(); pod != nil {
		return pod.CannotStart(n.Events)
	}
	return n.workload() != nil && n.isUnready() && n.workload().IsRefused(n.Events, n.Snapshot.Written, n.lastMade())
}

// lastMade returns when the youngest pod beneath a node was made, or zero. A tight quota only slows a rollout down.
func (n *Node) lastMade() (last time.Time) {
	for _, below := range All(n.Children) {
		if below.pod() != nil && below.Snapshot.Created.After(last) {
			last = below.Snapshot.Created
		}
	}
	return last
}

// staysUp asks for one pod that has kept running. One is enough, since an autoscaled workload always has a young one.
func (s *subject) staysUp() answer {
	if s.Ref.Kind.Is(workload.Jobs) {
		return yes
	}
	if s.Unlisted != nil && (s.workload() != nil || s.pod() != nil) {
		return is(Unknown, because(podsCannotBeRead, s.Unlisted.Error()))
	}
	best := yes
	for i, n := range s.witnesses() {
		if a := s.hasStayedUp(n); i == 0 || a.outcome < best.outcome {
			best = a
		}
	}
	return best
}

// witnesses returns the pods that can show that the object keeps running.
func (s *subject) witnesses() []*Node {
	present, old := s.pods()
	if present = alive(present); len(present) == 0 { // The update is held back, or the revision has only a new name.
		present = alive(old)
	}
	if s.workload() != nil || s.pod() != nil {
		return present
	}
	// A custom resource may also have pods that do one piece of work, or that it is ready without.
	return slices.DeleteFunc(present, func(n *Node) bool { return n.pod().RunsOnce || !n.pod().Ready && n.pod().Restarts() == 0 })
}

func (s *subject) hasStayedUp(n *Node) answer {
	pod := n.pod()
	shortfall := pod.Shortfall(s.goal.MinUptime, s.now.Sub(s.memory.of(n).runningSince), s.now)
	switch probed := pod.FailingProbe(n.Events, s.now); {
	case n.Unlisted != nil:
		return is(Unknown, because(podsCannotBeRead, n.Unlisted.Error()))
	case probed != "":
		return is(NotReady, because(probeIsFailing, probed))
	case shortfall.Crashed:
		return is(NotReady, because(mustOutlast, shortfall.Container, shortfall.Needs.String()))
	case shortfall.Container != "":
		return s.needsTime(because(isTooYoung, shortfall.Needs.String()))
	}
	return yes
}

// templates holds the pod templates of a release, by namespace.
type templates map[string][]workload.Template

func templatesOf(roots []*Node) templates {
	t := templates{}
	var add func([]*Node)
	add = func(nodes []*Node) {
		for _, n := range nodes {
			if template, has := n.template(); has {
				t[n.Ref.Namespace] = append(t[n.Ref.Namespace], template)
			} else { // Beneath a workload are only the templates that it had before.
				add(n.Children)
			}
		}
	}
	add(roots)
	return t
}

func (n *Node) template() (workload.Template, bool) {
	switch {
	case n.workload() != nil:
		return n.workload().Template, true
	case n.pod() != nil:
		return n.pod().Template, !n.pod().IsOver()
	}
	return workload.Template{}, false
}

// reachesPods holds a Service only if it is plainly meant for one of the release's workloads. Monitoring charts and
// database replicas have many others that reach nothing.
func (s *subject) reachesPods() answer {
	service := s.Snapshot.Service
	switch {
	case !s.reachesNothing(), !slices.ContainsFunc(s.templates[s.Ref.Namespace], service.IsMeantFor):
		return yes
	case s.Unlisted != nil:
		return is(Unknown, because(podsCannotBeRead, s.Unlisted.Error()))
	}
	return is(NotReady, s.whyServiceReachesNothing())
}

func (s *subject) reachesNothing() bool {
	if s.Snapshot == nil || s.Snapshot.Service == nil || s.PodsHidden || !s.IsRoot() && s.Link != Listed {
		return false
	}
	return s.goal.asksOfTrees() && !slices.ContainsFunc(s.templatesInReach(), s.Snapshot.Service.Reaches)
}

func (s *subject) templatesInReach() []workload.Template {
	return slices.Concat(s.templates[s.Ref.Namespace], templatesOf(s.Related)[s.Ref.Namespace])
}

func (s *subject) whyServiceReachesNothing() Reason {
	service := s.Snapshot.Service
	if slices.ContainsFunc(s.templatesInReach(), service.Selects) {
		return because(reachesNoPort, strings.Join(service.Ports(), " or "))
	}
	return because(selectsNoPod, service.Selector.String())
}
