package status

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"genstamp.io/genstamp/test/bed"
)

func TestWaitByID(t *testing.T) {
	t.Parallel()
	here, there := newNamespace(t), newNamespace(t)
	id := "release-of-" + here
	parcels := kind{name: "Parcel", group: "wait.example", status: goodStatus}.install(t)
	release := func(namespace, name string) object {
		o := parcels.object(t, namespace, name)
		bed.Must(t, apply(cluster.Client, withID(o.manifest("{v: 1}"), id)))
		return o
	}
	expect(t, cluster.Genstamp("wait", "--id", id, "-n", here), 2, "has the ID")

	release(here, "done").report(readyAt(1, 1))
	edited := release(here, "edited").report(readyAt(1, 1)).patch("spec: {v: 2}")
	elsewhere := release(there, "elsewhere")
	parcels.object(t, here, "unrelated").deploy("{}")

	var report struct {
		Objects []struct{ Name, Outcome string }
	}
	result := cluster.Genstamp("wait", "--id", id, "-n", here, "--for=ready", "--timeout=0", "-o", "json")
	expect(t, result, 1)
	bed.Must(t, json.Unmarshal([]byte(result.Stdout), &report))
	bed.Must(t, same("the objects", fmt.Sprint(report.Objects), "[{done done} {edited waiting}]"))

	wait := start(t, "wait", "--id", id, "-A", "--for=ready", longEnough)
	wait.says("waiting for parcel.wait.example/elsewhere")
	edited.report(readyAt(2, 2))
	elsewhere.report(readyAt(1, 1))
	expect(t, wait.result(), 0, "edited -n "+here+": ready", "elsewhere -n "+there+": ready")

	missed := kind{name: "Letter", group: "wait.bare.example", status: goodStatus}.install(t).object(t, here, "missed")
	bed.Must(t, apply(cluster.Client, withID(missed.manifest("{v: 1}"), id+"-2")))
	missed.patch("metadata: {annotations: {genstamp.io/correlation-id: earlier}}").report(readyAt(1, 1))
	expect(t, cluster.Genstamp("wait", "--id", id+"-2", "-n", here, "--for=ready"), 0, "unverified", "the webhook did not stamp this write")

	for args, message := range map[string]string{
		"wait --id=":           "printable ASCII",
		"wait --id=a deploy/a": "finds the objects itself",
		"wait --id=a -A -n b":  "not both",
		"wait deploy/a -A":     "-A needs --id",
	} {
		expect(t, cluster.Genstamp(strings.Fields(args)...), 2, message)
	}
}
