package webhook

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"genstamp.io/genstamp/test/bed"
	f "genstamp.io/genstamp/test/fixture"
)

// Stand-ins for IDs that a table cannot spell.
const (
	random  = "<random>"
	derived = "<derived>"
	same    = "<same>"
)

func describeID(id, oldID string) string {
	parsed, err := uuid.Parse(id)
	switch {
	case id == oldID && id != "":
		return same
	case err != nil:
		return id
	case parsed.Version() == 4:
		return random
	default:
		return derived
	}
}

func TestStampOnCreate(t *testing.T) {
	for name, c := range map[string]struct {
		annotations []string
		id          string
		warns       bool
	}{
		"nothing is given":       {id: random},
		"a restore":              {annotations: []string{f.IDKey, "restored", f.StampedForKey, "57/0", f.DeploymentIDKey, "run-1"}, id: "restored"},
		"a deployment ID":        {annotations: []string{f.DeploymentIDKey, "run-1", requestKey, "run-2"}, id: "run-1"},
		"a redeploy comes first": {annotations: []string{f.DeploymentIDKey, "run-1", f.RedeployKey, "again"}, id: "again"},
		"a configured key":       {annotations: []string{requestKey, `a "b" \c ~/`}, id: `a "b" \c ~/`},
		"an unusable value":      {annotations: []string{f.DeploymentIDKey, "naïve"}, id: random, warns: true},
	} {
		eachMethod(t, name, f.CreateMethods, func(t *testing.T, method f.Method) {
			manifest := f.Annotated(widgets.Object(newName(), 1), c.annotations...)
			for _, dryRun := range []bool{true, false} {
				reply := f.Write{Method: method, DryRun: dryRun}.Send(cluster, manifest)
				bed.Must(t, reply.Err)
				if got := describeID(f.ID(reply.Unstructured), ""); got != c.id || (len(reply.Warnings) > 0) != c.warns {
					t.Errorf("got ID %s and warnings %q", got, reply.Warnings)
				}
				if stampedFor := reply.GetAnnotations()[f.StampedForKey]; !strings.HasPrefix(stampedFor, "1/") {
					t.Errorf("stamped for %q", stampedFor)
				}
			}
		})
	}
}

func TestStampOnUpdate(t *testing.T) {
	for name, c := range map[string]struct {
		kind          f.Kind
		before, after []string // annotations
		resize        bool
		user, manager string
		id            string
		dryRunID      string // where it differs
		rise          int64  // of the generation
		warns         bool
	}{
		"nothing changes":               {id: same},
		"another annotation changes":    {after: []string{"note", "x"}, id: same},
		"the spec changes":              {resize: true, id: derived, rise: 1},
		"a new deployment ID":           {before: []string{f.DeploymentIDKey, "a"}, after: []string{f.DeploymentIDKey, "b"}, id: "b", rise: 1},
		"a new ID and a new spec":       {after: []string{f.DeploymentIDKey, "b"}, resize: true, id: "b", rise: 1},
		"an old ID and a new spec":      {before: []string{f.DeploymentIDKey, "a"}, after: []string{f.DeploymentIDKey, "a"}, resize: true, id: derived, rise: 1},
		"an old ID again":               {before: []string{f.DeploymentIDKey, "a"}, after: []string{f.DeploymentIDKey, "a"}, id: same},
		"a request is removed":          {before: []string{f.DeploymentIDKey, "a"}, id: same},
		"a request equals the old ID":   {before: []string{f.DeploymentIDKey, "a"}, after: []string{f.RedeployKey, "a"}, id: derived, rise: 1},
		"two new requests":              {after: []string{requestKey, "c", f.DeploymentIDKey, "b", f.RedeployKey, "a"}, id: "a", rise: 1},
		"only the lesser one is new":    {before: []string{f.RedeployKey, "a"}, after: []string{f.RedeployKey, "a", requestKey, "c"}, id: "c", rise: 1},
		"an empty request":              {after: []string{f.RedeployKey, ""}, id: derived, rise: 1, warns: true},
		"a request of 128 characters":   {after: []string{f.RedeployKey, strings.Repeat("x", 128)}, id: strings.Repeat("x", 128), rise: 1},
		"a request of 129 characters":   {after: []string{f.RedeployKey, strings.Repeat("x", 129)}, id: derived, rise: 1, warns: true},
		"a request with a line break":   {after: []string{f.RedeployKey, "a\nb"}, id: derived, rise: 1, warns: true},
		"a redeployer":                  {user: pipeline, manager: "helm", id: derived, dryRunID: same, rise: 1},
		"a redeployer's other manager":  {user: pipeline, manager: "kubectl", id: same},
		"another user's same manager":   {user: "someone", manager: "helm", id: same},
		"a redeployer with an odd name": {user: awkwardUser, id: derived, dryRunID: same, rise: 1},
		"a skipped user":                {user: "https://example.com/sync#theirs", after: []string{f.IDKey, "theirs", f.RedeployKey, "a"}, resize: true, id: "theirs", rise: 1},
		"an exception to skipped users": {user: "https://example.com/sync#ours", resize: true, id: derived, rise: 1},
		"a foreign ID":                  {after: []string{f.IDKey, "foreign"}, id: "foreign"},
		"a foreign ID and a new spec":   {after: []string{f.IDKey, "foreign"}, resize: true, id: derived, rise: 1},
		"no generation bump":            {kind: unbumped, after: []string{f.RedeployKey, "a"}, id: "a"},
		"stamping is off":               {kind: disabled, after: []string{f.RedeployKey, "a"}, resize: true, id: "", rise: 1},
	} {
		eachMethod(t, name, f.UpdateMethods, func(t *testing.T, method f.Method) {
			kind, name := cmp.Or(c.kind, widgets), newName()
			old := send(t, f.Write{Method: f.Apply, FieldManager: c.manager}, f.Annotated(kind.Object(name, 1), c.before...))
			next := f.Annotated(kind.Object(name, 1), c.after...)
			if c.resize {
				next = f.Annotated(kind.Object(name, 2), c.after...)
			}

			predicted := send(t, f.Write{Method: method, User: c.user, FieldManager: c.manager, DryRun: true}, next)
			reply := f.Write{Method: method, User: c.user, FieldManager: c.manager}.Send(cluster, next)
			bed.Must(t, reply.Err)
			id := f.ID(reply.Unstructured)
			if got := describeID(id, f.ID(old)); got != c.id {
				t.Errorf("got ID %s, want %s", got, c.id)
			}
			if c.dryRunID == "" && f.ID(predicted) != id || c.dryRunID == same && f.ID(predicted) != f.ID(old) {
				t.Errorf("the dry run gave %s and the write %s", f.ID(predicted), id)
			}
			if rise := reply.GetGeneration() - old.GetGeneration(); rise != c.rise || (len(reply.Warnings) > 0) != c.warns {
				t.Errorf("the generation rose by %d, with warnings %q", rise, reply.Warnings)
			}
			if stampedFor := reply.GetAnnotations()[f.StampedForKey]; c.id == same && stampedFor != old.GetAnnotations()[f.StampedForKey] {
				t.Errorf("stamped-for became %q", stampedFor)
			}
			if stored := get(t, next); stored.Object["genstampRedeploy"] != nil {
				t.Errorf("the bump shows: %v", stored.Object)
			}
		})
	}
}

func TestADroppedStampIsPutBack(t *testing.T) {
	manifest := copied.Object(newName(), 1)
	old := send(t, apply, manifest)
	if old.GetAnnotations()[copyKey] != f.ID(old) {
		t.Fatalf("the ID was not copied: %v", old.GetAnnotations())
	}
	removal := manifest.DeepCopy()
	bed.Must(t, unstructured.SetNestedField(removal.Object, nil, "metadata", "annotations"))
	for _, now := range []*unstructured.Unstructured{send(t, put, manifest), send(t, merge, removal)} {
		if fmt.Sprint(now.GetAnnotations()) != fmt.Sprint(old.GetAnnotations()) || now.GetGeneration() != 1 {
			t.Errorf("generation %d with %v, want %v", now.GetGeneration(), now.GetAnnotations(), old.GetAnnotations())
		}
	}
}

func TestAWriteThatCarriesTheDerivedIDIsPutBack(t *testing.T) {
	eachMethod(t, "unchanged", f.UpdateMethods, func(t *testing.T, method f.Method) {
		name := newName()
		old := send(t, apply, copied.Object(name, 1))
		earlierPass := send(t, f.Write{Method: method, DryRun: true}, copied.Object(name, 2))
		manifest := copied.Object(name, 1)
		manifest.SetAnnotations(earlierPass.GetAnnotations())
		if now := send(t, f.Write{Method: method}, manifest); fmt.Sprint(now.GetAnnotations()) != fmt.Sprint(old.GetAnnotations()) {
			t.Errorf("got %v, want %v", now.GetAnnotations(), old.GetAnnotations())
		}
	})
}

func TestCopyToIsWrittenOnlyWithANewID(t *testing.T) {
	name := newName()
	send(t, apply, copied.Object(name, 1))
	if now := send(t, put, f.Annotated(copied.Object(name, 1), copyKey, "theirs")); now.GetAnnotations()[copyKey] != "theirs" {
		t.Errorf("overwrote the user's value: %v", now.GetAnnotations())
	}
	if now := send(t, merge, copied.Object(name, 2)); now.GetAnnotations()[copyKey] != f.ID(now) {
		t.Errorf("did not copy the new ID: %v", now.GetAnnotations())
	}
}

func TestAVisibleBumpFieldIsKept(t *testing.T) {
	name := newName()
	send(t, apply, opaqueRoots.Object(name, 1))
	redeploy := f.Annotated(opaqueRoots.Object(name, 1), f.RedeployKey, "a")
	for i, step := range []struct {
		write      f.Write
		manifest   *unstructured.Unstructured
		generation int64
	}{
		{merge, redeploy, 2},
		{put, redeploy, 2},
		{put, opaqueRoots.Object(name, 2), 3},
		{merge, f.Annotated(opaqueRoots.Object(name, 2), f.RedeployKey, "a"), 4}, // The field holds "a" already.
	} {
		if now := send(t, step.write, step.manifest); now.GetGeneration() != step.generation || now.Object["genstampRedeploy"] == nil {
			t.Errorf("step %d: %v", i, now.Object)
		}
	}
}

func note(kind f.Kind, name, data string) *unstructured.Unstructured {
	object := kind.Object(name, 0)
	delete(object.Object, "spec")
	object.Object["data"] = data
	return object
}

func TestAKindWithoutSpecIsStampedOnItsOtherFields(t *testing.T) {
	name := newName()
	old := send(t, apply, note(namedNoSpecs, name, "a"))
	unchanged, changed := send(t, put, note(namedNoSpecs, name, "a")), send(t, apply, note(namedNoSpecs, name, "b"))
	if describeID(f.ID(unchanged), f.ID(old)) != same || describeID(f.ID(changed), f.ID(old)) != derived {
		t.Errorf("IDs: %s, %s, %s", f.ID(old), f.ID(unchanged), f.ID(changed))
	}
}

func owned(object *unstructured.Unstructured, controller bool) *unstructured.Unstructured {
	object.SetOwnerReferences([]metav1.OwnerReference{{APIVersion: "v1", Kind: "ConfigMap", Name: "owner", UID: "1", Controller: &controller}})
	return object
}

func TestAnOwnedObjectIsOnlyEverBumped(t *testing.T) {
	eachMethod(t, "owned", f.UpdateMethods, func(t *testing.T, method f.Method) {
		name := newName()
		send(t, apply, owned(widgets.Object(name, 1), true))
		for i, step := range []struct {
			annotations []string
			generation  int64
		}{{nil, 2}, {[]string{f.DeploymentIDKey, "a"}, 2}, {[]string{f.RedeployKey, "b"}, 3}, {[]string{f.RedeployKey, "b"}, 3}} {
			now := send(t, f.Write{Method: method}, f.Annotated(owned(widgets.Object(name, 2), true), step.annotations...))
			if f.ID(now) != "" || now.GetGeneration() != step.generation {
				t.Errorf("step %d: ID %q at generation %d", i, f.ID(now), now.GetGeneration())
			}
		}
	})
}

func TestWorkloadsAreStampedAndTheirPodTemplatesAreNot(t *testing.T) {
	for kind, rise := range map[string]int64{"Deployment": 1, "StatefulSet": 0, "DaemonSet": 0} {
		manifest := f.Workload(kind, newName(), "")
		old := send(t, apply, manifest)
		reply := apply.Send(cluster, f.Annotated(manifest, f.RedeployKey, "again"))
		bed.Must(t, reply.Err)
		if f.ID(old) == "" || f.ID(reply.Unstructured) != "again" || reply.GetGeneration()-1 != rise || len(reply.Warnings) > 0 {
			t.Errorf("%s: ID %q, then %q at generation %d, %q", kind, f.ID(old), f.ID(reply.Unstructured), reply.GetGeneration(), reply.Warnings)
		}
		if spec := fmt.Sprint(reply.Object["spec"]); spec != fmt.Sprint(old.Object["spec"]) || strings.Contains(spec, "genstamp") {
			t.Errorf("%s: the spec became %s", kind, spec)
		}
	}
}

func TestAStampThatDoesNotFitIsSkipped(t *testing.T) {
	const stampSize = len(f.IDKey) + 36 + len(f.StampedForKey) + len("1/") + 16 // The history gives way.
	for spare, fits := range map[int]bool{stampSize: true, stampSize - 1: false} {
		filler := strings.Repeat(`"`, 256<<10-len("filler")-spare) // Twice as long in JSON.
		reply := f.Write{Method: f.Create}.Send(cluster, f.Annotated(widgets.Object(newName(), 1), "filler", filler))
		bed.Must(t, reply.Err)
		if stamped := f.ID(reply.Unstructured) != ""; stamped != fits || (len(reply.Warnings) == 0) != fits {
			t.Errorf("with %d bytes to spare: stamped %t, %q", spare, stamped, reply.Warnings)
		}
	}
}

type logLine struct {
	Msg, Name, User, CorrelationID, Cause string
	DryRun                                bool
}

func logLinesOf(t *testing.T, name string) (lines []logLine) {
	for text := range strings.Lines(logs()) {
		var line logLine
		bed.Must(t, json.Unmarshal([]byte(text), &line))
		if line.Name == name {
			lines = append(lines, line)
		}
	}
	return lines
}

func TestEachNewIDIsLoggedCountedAndAudited(t *testing.T) {
	name := newName()
	send(t, apply, widgets.Object(name, 1))
	var id string
	counted := growthOf(t, func() {
		send(t, f.Write{Method: f.Apply, DryRun: true}, widgets.Object(name, 987654321987))
		id = f.ID(send(t, apply, widgets.Object(name, 987654321987)))
		send(t, put, widgets.Object(name, 987654321987))
	}, "genstamp_stamps_total", `cause="change"`, `dry_run="false"`)

	lines := logLinesOf(t, name)
	want := logLine{Msg: "stamped", Name: name, User: "admin", CorrelationID: id, Cause: "change"}
	if counted != 1 || len(lines) != 3 || !slices.Contains(lines, want) {
		t.Errorf("counted %v, logged %+v", counted, lines)
	}
	if strings.Contains(logs(), "987654321987") {
		t.Error("an object's contents are in the log")
	}
	expectAudit(t, name, "stamp.genstamp.io/correlation-id", id)
}
