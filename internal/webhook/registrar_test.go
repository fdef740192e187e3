package webhook

import (
	"slices"
	"testing"
	"time"
)

const everyGroup = `{"rules": [{"apiGroups": ["*"], "resources": ["*"]}]}`

func TestAddingAGroupRemovesNone(t *testing.T) {
	api := newFakeAPI(t, everyGroup, "as.going.io", "bs.staying.io")
	prompt, _ := api.startReplica(t, time.Hour), api.startReplica(t, time.Hour)
	api.awaitGroups(t, "going.io", "staying.io")

	api.setCRDs("bs.staying.io", "cs.coming.io")
	api.showCRDs(prompt)
	api.awaitGroups(t, "coming.io", "going.io", "staying.io")
	time.Sleep(300 * time.Millisecond)
	if written := api.awaitGroups(t, "coming.io", "going.io", "staying.io"); len(written) != 2 {
		t.Errorf("the replicas wrote %q", written)
	}
}

func TestALiveGroupStaysHoweverLongAWatchLags(t *testing.T) {
	api := newFakeAPI(t, everyGroup, "as.going.io")
	prompt, lagging := api.startReplica(t, time.Millisecond), api.startReplica(t, time.Millisecond)
	api.awaitGroups(t, "going.io")

	api.setCRDs("cs.coming.io")
	api.showCRDs(prompt)
	api.awaitWrites(t, func(written [][]string) bool { return len(written) > 2 })
	time.Sleep(600 * time.Millisecond) // The lagging replica has been due to narrow several times.
	api.showCRDs(lagging)
	written := api.awaitGroups(t, "coming.io")
	if slices.ContainsFunc(written[1:], func(groups []string) bool { return !slices.Contains(groups, "coming.io") }) {
		t.Errorf("the live group was removed: %q", written)
	}
}

func TestAGroupThatIsNamedAndHasNoCRDComesToRest(t *testing.T) {
	api := newFakeAPI(t, `{"rules": [{"apiGroups": ["named.io"], "resources": ["as"]}, {"apiGroups": ["*"], "resources": ["*"]}]}`, "bs.other.io")
	api.startReplica(t, time.Millisecond)
	api.awaitGroups(t, "named.io", "other.io")
	time.Sleep(600 * time.Millisecond)
	if written := api.awaitGroups(t, "named.io", "other.io"); len(written) != 1 {
		t.Errorf("the replica wrote %q", written)
	}
}
