package wait

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"genstamp.io/genstamp/test/bed"
	"genstamp.io/genstamp/test/fixture/live"
)

func TestWaitByID(t *testing.T) {
	t.Parallel()
	here, there := cluster.NewNamespace(t), cluster.NewNamespace(t)
	id := "release-of-" + here
	parcels := live.Kind{Name: "Parcel", Group: "wait.example", Status: live.GoodStatus}.Install(t)
	release := func(namespace, name string) live.Object {
		o := parcels.Object(t, namespace, name)
		bed.Must(t, live.Apply(cluster.Client, live.WithID(o.Manifest("{v: 1}"), id)))
		return o
	}
	bed.Expect(t, cluster.Genstamp("wait", "--id", id, "-n", here), 2, "has the ID")

	release(here, "done").Report(live.ReadyAt(1, 1))
	edited := release(here, "edited").Report(live.ReadyAt(1, 1)).Patch("spec: {v: 2}")
	elsewhere := release(there, "elsewhere")
	parcels.Object(t, here, "unrelated").Deploy("{}")

	var report struct {
		Objects []struct{ Name, Outcome string }
	}
	result := cluster.Genstamp("wait", "--id", id, "-n", here, "--for=ready", "--timeout=0", "-o", "json")
	bed.Expect(t, result, 1)
	bed.Must(t, json.Unmarshal([]byte(result.Stdout), &report))
	bed.Must(t, bed.Same("the objects", fmt.Sprint(report.Objects), "[{done done} {edited waiting}]"))

	wait := cluster.Background(t, "", "wait", "--id", id, "-A", "--for=ready", longEnough)
	wait.Says("waiting for parcel.wait.example/elsewhere")
	edited.Report(live.ReadyAt(2, 2))
	elsewhere.Report(live.ReadyAt(1, 1))
	bed.Expect(t, wait.Result(), 0, "edited -n "+here+": ready", "elsewhere -n "+there+": ready")

	missed := live.Kind{Name: "Letter", Group: "wait.bare.example", Status: live.GoodStatus}.Install(t).Object(t, here, "missed")
	bed.Must(t, live.Apply(cluster.Client, live.WithID(missed.Manifest("{v: 1}"), id+"-2")))
	missed.Patch("metadata: {annotations: {genstamp.io/correlation-id: earlier}}").Report(live.ReadyAt(1, 1))
	bed.Expect(t, cluster.Genstamp("wait", "--id", id+"-2", "-n", here, "--for=ready"), 0, "unverified", "the webhook did not stamp this write")

	for args, message := range map[string]string{
		"wait --id=":           "printable ASCII",
		"wait --id=a deploy/a": "finds the objects itself",
		"wait --id=a -A -n b":  "not both",
		"wait deploy/a -A":     "-A needs --id",
	} {
		bed.Expect(t, cluster.Genstamp(strings.Fields(args)...), 2, message)
	}
}
