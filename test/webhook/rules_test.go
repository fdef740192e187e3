package webhook

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"genstamp.io/genstamp/test/bed"
	f "genstamp.io/genstamp/test/fixture"
)

var findingPattern = regexp.MustCompile(`(v\w+(?:, v\w+)*) \[([a-z-]+)\]`)

// findingsIn returns "version rule" for each finding that a denial or warning names.
func findingsIn(text string) (findings []string) {
	for _, match := range findingPattern.FindAllStringSubmatch(text, -1) {
		for version := range strings.SplitSeq(match[1], ", ") {
			findings = append(findings, version+" "+match[2])
		}
	}
	return findings
}

// answer is the findings that deny a write and those that it warns of, each joined by commas.
type answer struct{ denied, warned string }

func answerOf(t *testing.T, reply f.Reply) (a answer) {
	t.Helper()
	if reply.Err != nil {
		if !apierrors.IsForbidden(reply.Err) {
			t.Fatalf("not a 403: %v", reply.Err)
		}
		a.denied = strings.Join(findingsIn(reply.Err.Error()), ", ")
	}
	a.warned = strings.Join(findingsIn(strings.Join(reply.Warnings, "\n")), ", ")
	return a
}

// expectAnswer sends a write as a dry run and then for real.
func expectAnswer(t *testing.T, w f.Write, crd *unstructured.Unstructured, want answer) {
	t.Helper()
	for _, w.DryRun = range []bool{true, false} {
		if got := answerOf(t, w.Send(cluster, crd)); got != want {
			t.Errorf("dry run %t: got %+v, want %+v", w.DryRun, got, want)
		}
	}
}

func TestEachRuleOnEachKindOfWrite(t *testing.T) {
	for name, c := range map[string]struct {
		version f.Version
		denied  string
	}{
		"int64":                          {f.Good, ""},
		"int32":                          {f.Version{Status: f.Field("{type: integer, format: int32}")}, ""},
		"declared in an opaque status":   {f.Version{Status: "{type: object, x-kubernetes-preserve-unknown-fields: true, properties: {observedGeneration: {type: integer}}}"}, ""},
		"string":                         {f.WrongType, "v1 wrong-type"},
		"number":                         {f.Version{Status: f.Field("{type: number}")}, "v1 wrong-type"},
		"int-or-string":                  {f.Version{Status: f.Field("{x-kubernetes-int-or-string: true}")}, "v1 wrong-type"},
		"no status":                      {f.NoStatus, "v1 no-status"},
		"opaque status":                  {f.OpaqueStatus, "v1 opaque-status"},
		"opaque root":                    {f.Version{OpaqueRoot: true}, "v1 opaque-status"},
		"opaque root, declared status":   {f.Version{OpaqueRoot: true, Status: f.Missing.Status}, "v1 missing"},
		"conditions only":                {f.ConditionsOnly, "v1 conditions-only"},
		"missing":                        {f.Missing, "v1 missing"},
		"no subresource":                 {f.NoSubresource, "v1 no-subresource"},
		"missing and no subresource":     {f.Version{Status: f.Missing.Status, NoSubresource: true}, "v1 missing, v1 no-subresource"},
		"opaque root and no subresource": {f.Version{OpaqueRoot: true, NoSubresource: true}, "v1 opaque-status, v1 no-subresource"},
		"unserved":                       {f.Missing.Hidden(), ""},
	} {
		eachMethod(t, name+"/new", f.CreateMethods, func(t *testing.T, method f.Method) {
			expectAnswer(t, f.Write{Method: method}, newKind("example.com").CRD(c.version), answer{denied: c.denied})
		})
		kind := newKind("example.com")
		eachMethod(t, name+"/update", f.UpdateMethods, func(t *testing.T, method f.Method) {
			send(t, apply, kind.CRD(f.Good.Edited()))
			expectAnswer(t, f.Write{Method: method}, kind.CRD(c.version), answer{denied: c.denied})
		})
	}
}

func TestRatchet(t *testing.T) {
	type versions = []f.Version
	for name, c := range map[string]struct {
		old, next versions
		want      answer
	}{
		"a failing version goes on failing":         {versions{f.Missing}, versions{f.Missing.Edited()}, answer{warned: "v1 missing"}},
		"it may fail another rule":                  {versions{f.Missing}, versions{f.OpaqueStatus}, answer{warned: "v1 opaque-status"}},
		"it is fixed":                               {versions{f.Missing}, versions{f.Good}, answer{}},
		"versions are left alone":                   {versions{f.Missing}, versions{f.Missing}, answer{}},
		"a passing version regresses":               {versions{f.Good}, versions{f.Missing}, answer{denied: "v1 missing"}},
		"it regresses beside failing storage":       {versions{f.Missing, f.Good.As("v2")}, versions{f.Missing, f.Missing.As("v2")}, answer{denied: "v2 missing", warned: "v1 missing"}},
		"added beside failing storage":              {versions{f.Missing}, versions{f.Missing, f.NoStatus.As("v2")}, answer{warned: "v1 missing, v2 no-status"}},
		"added beside failing unserved storage":     {versions{f.Missing.Hidden()}, versions{f.Missing.Hidden(), f.Missing.As("v2")}, answer{warned: "v2 missing"}},
		"added beside passing storage":              {versions{f.Good, f.Missing.As("v2")}, versions{f.Good, f.Missing.As("v2"), f.Missing.As("v3")}, answer{denied: "v3 missing", warned: "v2 missing"}},
		"newly served beside failing storage":       {versions{f.Missing, f.Missing.As("v2").Hidden()}, versions{f.Missing, f.Missing.As("v2")}, answer{warned: "v1 missing, v2 missing"}},
		"newly served beside passing storage":       {versions{f.Good, f.Missing.As("v2").Hidden()}, versions{f.Good, f.Missing.As("v2")}, answer{denied: "v2 missing"}},
		"a wrong type stays":                        {versions{f.WrongType}, versions{f.WrongType.Edited()}, answer{warned: "v1 wrong-type"}},
		"a wrong type appears":                      {versions{f.Missing}, versions{f.WrongType}, answer{denied: "v1 wrong-type"}},
		"a new version inherits a wrong type":       {versions{f.WrongType}, versions{f.WrongType, f.WrongType.As("v2")}, answer{warned: "v1 wrong-type, v2 wrong-type"}},
		"a new version brings a wrong type":         {versions{f.Missing}, versions{f.Missing, f.WrongType.As("v2")}, answer{denied: "v2 wrong-type", warned: "v1 missing"}},
		"an old version takes storage's wrong type": {versions{f.WrongType, f.Missing.As("v2")}, versions{f.WrongType, f.WrongType.As("v2")}, answer{denied: "v2 wrong-type", warned: "v1 wrong-type"}},
	} {
		kind := newKind("example.com")
		eachMethod(t, name, f.UpdateMethods, func(t *testing.T, method f.Method) {
			send(t, f.Write{Method: f.Apply, User: restorer}, kind.CRD(c.old...))
			expectAnswer(t, f.Write{Method: method}, f.Annotated(kind.CRD(c.next...), "touched-by", string(method)), c.want)
		})
	}
}

func TestTerminatingCRDsAndDeletesPassInSilence(t *testing.T) {
	kind := newKind("example.com")
	held := kind.CRD(f.Good)
	held.SetFinalizers([]string{"example.com/hold"})
	send(t, apply, held)
	bed.Must(t, cluster.Client.Delete(t.Context(), held))
	for _, method := range f.UpdateMethods {
		broken := kind.CRD(f.Version{Status: f.WrongType.Status, Description: string(method)})
		broken.SetFinalizers(held.GetFinalizers())
		expectAnswer(t, f.Write{Method: method}, broken, answer{})
	}

	failing := send(t, f.Write{Method: f.Create, User: restorer}, newKind("example.com").CRD(f.Missing))
	if result := cluster.Kubectl("", "delete", "crd", failing.GetName(), "--wait=false"); result.Err() != nil || result.Stderr != "" {
		t.Errorf("delete: %+v", result)
	}
}

func TestExemptions(t *testing.T) {
	for name, c := range map[string]struct {
		group, user, annotation string
		want                    answer
		source, reason          string
	}{
		"an override to warn": {group: "warned.example.com", want: answer{warned: "v1 missing"}, source: "override", reason: "not ours"},
		"an override to off":  {group: "silent.example.com", source: "override", reason: "third party"},
		"an expired override": {group: "expired.example.com", want: answer{denied: "v1 missing"}},
		"a user":              {group: "example.com", user: restorer, want: answer{warned: "v1 missing"}, source: "user", reason: restorer},
		"an annotation":       {group: "example.com", annotation: "vendor\nfix due", want: answer{warned: "v1 missing"}, source: "annotation", reason: `vendor\nfix due`},
		"a blank annotation":  {group: "example.com", annotation: " \t", want: answer{denied: "v1 missing"}},
	} {
		t.Run(name, func(t *testing.T) {
			crd := f.Annotated(newKind(c.group).CRD(f.Missing), f.ExemptKey, c.annotation)
			counted := growthOf(t, func() { expectAnswer(t, f.Write{Method: f.Create, User: c.user}, crd, c.want) },
				"genstamp_exemptions_total", `dry_run="false"`, `source="`+c.source)
			if (counted == 1) != (c.source != "") {
				t.Errorf("counted %v exemptions", counted)
			}
			if c.source != "" {
				webhook := "crds.genstamp.io"
				if c.group != "silent.example.com" { // That override expires, so its CRDs fail closed.
					webhook = "warn." + webhook
				}
				expectAudit(t, crd.GetName(), webhook+"/exemption", c.source+": "+c.reason)
			}
		})
	}
}

func expectAudit(t *testing.T, name, key, want string) {
	t.Helper()
	bed.Eventually(t, func() error {
		if values, err := cluster.AuditAnnotations(name, key); err != nil || !slices.Contains(values, want) {
			return fmt.Errorf("the audit log has %s = %q, want %q (%w)", key, values, want, err)
		}
		return nil
	})
}

func TestAnnotatingTheInstalledCRDAllowsARollback(t *testing.T) {
	kind := newKind("example.com")
	send(t, apply, kind.CRD(f.Good))
	expectAnswer(t, put, kind.CRD(f.Missing), answer{denied: "v1 missing"})
	bed.Must(t, cluster.Kubectl("", "annotate", "crd", string(kind), f.ExemptKey+"=rollback").Err())
	expectAnswer(t, put, kind.CRD(f.Missing), answer{warned: "v1 missing"})
}

func TestADenialTellsTheFixAndIsRecorded(t *testing.T) {
	crd := newKind("example.com").CRD(f.Version{Status: "{type: object, properties: {lastObservedGeneration: {type: integer}}}"})
	var result bed.Result
	counted := growthOf(t, func() { result = cluster.Kubectl(f.YAML(crd), "create", "-f", "-", "--dry-run=server") },
		"genstamp_crd_decisions_total", `rule="missing"`, `outcome="denied"`, `dry_run="true"`)
	for _, want := range []string{
		"(Forbidden)", crd.GetName(), "v1 [missing]", "status.lastObservedGeneration is close",
		"observedGeneration: {type: integer, format: int64}", "ObservedGeneration int64", f.ExemptKey, "crds.overrides",
	} {
		if !strings.Contains(result.Stderr, want) {
			t.Errorf("no %q in:\n%s", want, result.Stderr)
		}
	}
	if counted != 1 {
		t.Errorf("counted %v denials", counted)
	}
	want := logLine{Msg: "denied a CRD", Name: crd.GetName(), User: "admin", Cause: "v1 missing denied", DryRun: true}
	if got := logLinesOf(t, crd.GetName()); !slices.Equal(got, []logLine{want}) {
		t.Errorf("logged %+v", got)
	}
	expectAudit(t, crd.GetName(), "crds.genstamp.io/findings", "v1 missing denied")
}
