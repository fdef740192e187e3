package cause

import (
	"testing"

	"sigs.k8s.io/yaml"

	"genstamp.io/genstamp/internal/core/object"
)

func toJSON(t *testing.T, text string) []byte {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestWhyAPodIsNotReady(t *testing.T) {
	const crashed = `restartCount: 3, lastState: {terminated: {exitCode: 137, reason: OOMKilled}}`
	for status, want := range map[string]Cause{
		`phase: Running, conditions: [{type: Ready, status: "True"}]`: {},
		`phase: Succeeded`: {},
		`phase: Pending`:   {Starting, "it is Pending, and not ready"},
		`conditions: [{type: PodScheduled, status: "False", reason: Unschedulable, message: no node has room}]`: {Stuck, "it is not scheduled: Unschedulable: no node has room"},
		`containerStatuses: [{name: proxy, state: {running: {}}}, {name: app, state: {waiting: {reason: CrashLoopBackOff, message: back-off}}, ` + crashed + `}]`: {
			Stuck, "container app is in CrashLoopBackOff; its last run exited with code 137 (OOMKilled)"},
		`containerStatuses: [{name: app, state: {running: {}}, ` + crashed + `}]`:                             {Stuck, "container app is not ready; its last run exited with code 137 (OOMKilled)"},
		`containerStatuses: [{name: app, state: {waiting: {reason: ErrImagePull, message: no such tag}}}]`:    {Stuck, "container app is in ErrImagePull: no such tag"},
		`containerStatuses: [{name: app, state: {waiting: {reason: ContainerCreating}}}]`:                     {Starting, "container app is in ContainerCreating"},
		`containerStatuses: [{name: proxy, ready: true, ` + crashed + `}, {name: app, state: {running: {}}}]`: {Starting, "container app is running, and not ready"},
		`initContainerStatuses: [{name: a, state: {terminated: {exitCode: 0}}}, {name: b, state: {terminated: {exitCode: 2, message: "no table\n"}}}],
			containerStatuses: [{name: app, state: {waiting: {reason: PodInitializing}}}]`: {Stuck, "init container b exited with code 2: no table"},
		`phase: Failed, reason: Evicted, message: low on disk, containerStatuses: [{name: app, state: {terminated: {exitCode: 137}}}]`: {Stuck, "Evicted: low on disk"},
	} {
		d, err := object.Decode(toJSON(t, "{status: {"+status+"}}"))
		if got := OfPod(d); err != nil || got != want {
			t.Errorf("%s:\ngot  %v (%v)\nwant %v", status, got, err, want)
		}
	}
}

func TestTheNewestWarningCounts(t *testing.T) {
	var events []Event
	for _, text := range []string{
		`{type: Warning, reason: FailedMount, message: no secret, involvedObject: {uid: a}, eventTime: "2030-01-01T10:00:00.000000Z", series: {lastObservedTime: "2030-01-01T12:00:00.000000Z"}}`,
		`{type: Warning, reason: FailedScheduling, involvedObject: {uid: a}, lastTimestamp: "2030-01-01T11:00:00Z", eventTime: null}`,
		`{type: Warning, reason: Unhealthy, involvedObject: {uid: b}, lastTimestamp: "2030-01-01T13:00:00Z"}`,
	} {
		event, _ := ParseEvent(toJSON(t, text))
		events = append(events, event)
	}
	if got := OfEvents(events, "a"); got != (Cause{Warned, "FailedMount: no secret"}) {
		t.Errorf("got %v", got)
	}
	if got := OfEvents(events, "c"); got != (Cause{}) {
		t.Errorf("an object without Events has %v", got)
	}
}
