package workload

import (
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"genstamp.io/genstamp/internal/core/object"
)

var noon = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

func toJSON(t *testing.T, text string) []byte {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// podWith returns a pod whose init container proxy is a sidecar.
func podWith(t *testing.T, status string) *Pod {
	t.Helper()
	d, err := object.Decode(toJSON(t, "{spec: {restartPolicy: Never, initContainers: [{name: proxy, restartPolicy: Always}]}, status: {"+status+"}}"))
	if err != nil {
		t.Fatal(err)
	}
	return ReadPod(d)
}

const (
	running = `state: {running: {startedAt: "2030-01-01T11:59:15Z"}}`
	crashed = `restartCount: 3, lastState: {terminated: {exitCode: 137, reason: OOMKilled, message: s3cret, finishedAt: "2030-01-01T11:59:00Z"}}`
)

func TestWhyAPodIsNotReady(t *testing.T) {
	for status, want := range map[string]string{
		`phase: Running, conditions: [{type: Ready, status: "True"}]`: "",
		`phase: Succeeded`: "",
		`phase: Pending`:   "it is Pending, and not ready",
		`conditions: [{type: PodScheduled, status: "False", reason: Unschedulable, message: no room}]`: "it is not scheduled: Unschedulable: no room",
		`containerStatuses: [{name: a, ` + running + `},
			{name: app, state: {waiting: {reason: CrashLoopBackOff, message: back-off}}, ` + crashed + `}]`: "container app is in CrashLoopBackOff; " +
			"its last run exited with code 137 (OOMKilled)",
		`containerStatuses: [{name: app, ` + running + `, ` + crashed + `}]`:                          "container app was restarted; its last run exited with code 137 (OOMKilled)",
		`containerStatuses: [{name: app, state: {waiting: {reason: ErrImagePull, message: no tag}}}]`: "container app is in ErrImagePull: no tag",
		`containerStatuses: [{name: a, ready: true, ` + crashed + `}, {name: app, ` + running + `}]`:  "container app is not ready, and has been running for 45s",
		`initContainerStatuses: [{name: a, state: {terminated: {exitCode: 0}}}, {name: b, ` + running + `}],
			containerStatuses: [{name: app, state: {waiting: {reason: PodInitializing}}}]`: "init container b has not finished, and has been running for 45s",
		`conditions: [{type: Ready, status: "True"}], containerStatuses: [{name: app, ready: true, ` + running + `}]`: "container app " +
			"has not finished, and has been running for 45s",
		`initContainerStatuses: [{name: b, state: {terminated: {exitCode: 2, message: s3cret}}}]`: "init container b exited with code 2",
		`containerStatuses: [{name: app, state: {terminated: {exitCode: 128, reason: StartError, message: no such file}}}]`: "container app " +
			"exited with code 128 (StartError): no such file",
		`initContainerStatuses: [{name: proxy, state: {terminated: {exitCode: 137, finishedAt: "2030-01-01T11:59:00Z"}}}],
			containerStatuses: [{name: app, state: {terminated: {exitCode: 3, finishedAt: "2030-01-01T11:59:00Z"}}}]`: "container app exited with code 3",
		`initContainerStatuses: [{name: proxy, state: {terminated: {exitCode: 1, finishedAt: "2030-01-01T11:58:00Z"}}}],
			containerStatuses: [{name: app, state: {terminated: {exitCode: 3, finishedAt: "2030-01-01T11:59:00Z"}}}]`: "sidecar proxy exited with code 1",
		`phase: Failed, reason: Evicted, message: low on disk, containerStatuses: [{name: app, state: {terminated: {exitCode: 137}}}]`: "Evicted: low on disk",
	} {
		if got := podWith(t, status).Cause(nil, noon).Describe(); got != want {
			t.Errorf("%s:\ngot  %s\nwant %s", status, got, want)
		}
	}
}

func TestWhichContainersMustKeepRunning(t *testing.T) {
	const finished = "state: {terminated: {exitCode: 0}}"
	for status, want := range map[string]string{
		`containerStatuses: [{name: app, ` + running + `}]`:        "app",
		`containerStatuses: [{name: app, ` + finished + `}]`:       "",
		`initContainerStatuses: [{name: setup, ` + finished + `}]`: "",
		`initContainerStatuses: [{name: proxy, ` + running + `}]`:  "proxy",
	} {
		if got := podWith(t, status).Shortfall(time.Minute, 0, noon); got.Container != want {
			t.Errorf("%s: got %+v", status, got)
		}
	}
}

func TestTheNewestWarningCounts(t *testing.T) {
	var events []Event
	for _, text := range []string{
		`{type: Warning, reason: FailedMount, message: no secret, eventTime: "2030-01-01T10:00:00.000000Z",
			series: {lastObservedTime: "2030-01-01T12:00:00.000000Z"}}`,
		`{type: Warning, reason: FailedScheduling, lastTimestamp: "2030-01-01T11:00:00Z", eventTime: null}`,
		`{type: Normal, reason: Pulled, lastTimestamp: "2030-01-01T13:00:00Z"}`,
	} {
		event, _ := ParseEvent(toJSON(t, text))
		events = append(events, event)
	}
	if got := OfEvents(events, noon); got.Text != "FailedMount: no secret" {
		t.Errorf("got %v", got)
	}
	if got := OfEvents(events, noon.Add(time.Second)); got != (Cause{}) {
		t.Errorf("an old warning counts: %v", got)
	}
}
