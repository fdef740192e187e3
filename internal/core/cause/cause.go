// Package cause tells why a workload is not ready, from its pods and from Events.
// Its texts hold the kubelet's and the controllers' words: they are not safe to print as they are.
package cause

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"genstamp.io/genstamp/internal/core/object"
)

// Depth orders causes. The deepest says the most.
type Depth int

// The depths.
const (
	None     Depth = iota
	Starting       // a pod is on its way, or its probe fails. An Event may say more
	Warned         // a Warning Event
	Stuck          // a pod cannot be scheduled, or a container cannot start or keeps ending
)

// Cause is one reason.
type Cause struct {
	Depth Depth
	Text  string
}

type podStatus struct {
	Phase      string `json:"phase"`
	Reason     string `json:"reason"`
	Message    string `json:"message"`
	Conditions []struct {
		Type    string `json:"type"`
		Status  string `json:"status"`
		Reason  string `json:"reason"`
		Message string `json:"message"`
	} `json:"conditions"`
	InitContainers []container `json:"initContainerStatuses"`
	Containers     []container `json:"containerStatuses"`
}

type container struct {
	Name      string `json:"name"`
	Ready     bool   `json:"ready"`
	Restarts  int    `json:"restartCount"`
	State     states `json:"state"`
	LastState states `json:"lastState"`
}

type states struct {
	Waiting    *state `json:"waiting"`
	Terminated *state `json:"terminated"`
}

type state struct {
	Reason   string `json:"reason"`
	Message  string `json:"message"`
	ExitCode int    `json:"exitCode"`
}

// routineWaits are the reasons for which every container waits at first.
var routineWaits = []string{"", "ContainerCreating", "PodInitializing"}

// OfPod returns why a pod is not ready, or the zero value if it is ready, complete or being deleted.
func OfPod(d *object.Document) Cause {
	var pod podStatus
	d.Status.Into(&pod)
	ready, _ := d.Object.Condition("Ready")
	if ready.Status == "True" || pod.Phase == "Succeeded" || d.Object.Terminating {
		return Cause{}
	}
	for _, c := range pod.Conditions {
		if c.Type == "PodScheduled" && c.Status == "False" {
			return Cause{Stuck, "it is not scheduled: " + join(c.Reason, c.Message)}
		}
	}
	if pod.Phase == "Failed" && pod.Reason != "" { // Evicted, for one. How its containers ended is only the effect.
		return Cause{Stuck, join(pod.Reason, pod.Message)}
	}
	var causes []Cause
	for _, c := range pod.InitContainers {
		causes = append(causes, c.cause("init container"))
	}
	for _, c := range pod.Containers {
		causes = append(causes, c.cause("container"))
	}
	causes = append(causes, Cause{Starting, "it is " + cmp.Or(pod.Phase, "Pending") + ", and not ready"})
	return slices.MaxFunc(causes, func(a, b Cause) int { return cmp.Compare(a.Depth, b.Depth) })
}

func (c container) cause(role string) Cause {
	name := role + " " + c.Name
	waiting, ended := c.State.Waiting, c.State.Terminated
	switch {
	case c.Ready, ended != nil && ended.ExitCode == 0 && c.Restarts == 0:
		return Cause{}
	case ended != nil:
		return Cause{Stuck, name + " " + ended.exit()}
	case waiting != nil && !slices.Contains(routineWaits, waiting.Reason):
		if c.LastState.Terminated != nil && waiting.Reason == "CrashLoopBackOff" { // Its message only names the pod again.
			return Cause{Stuck, name + " is in CrashLoopBackOff" + c.lastExit()}
		}
		return Cause{Stuck, name + " is in " + join(waiting.Reason, waiting.Message) + c.lastExit()}
	case waiting != nil:
		return Cause{Starting, name + " is in " + cmp.Or(waiting.Reason, "a wait")}
	case c.LastState.Terminated != nil: // It runs, between two crashes.
		return Cause{Stuck, name + " is not ready" + c.lastExit()}
	}
	return Cause{Starting, name + " is running, and not ready"}
}

func (c container) lastExit() string {
	if c.LastState.Terminated == nil {
		return ""
	}
	return "; its last run " + c.LastState.Terminated.exit()
}

func (s state) exit() string {
	text := fmt.Sprintf("exited with code %d", s.ExitCode)
	if s.Reason != "" {
		text += " (" + s.Reason + ")"
	}
	return join(text, s.Message)
}

func join(reason, message string) string {
	if message = strings.TrimSpace(message); reason == "" || message == "" {
		return reason + message
	}
	return reason + ": " + message
}
