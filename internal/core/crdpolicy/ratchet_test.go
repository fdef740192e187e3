package crdpolicy_test

import (
	"strings"
	"testing"

	"genstamp.io/genstamp/internal/core/crdpolicy"
	"genstamp.io/genstamp/internal/core/object"
)

// crdOf reads versions such as "v1 missing stored, v2 passes unserved".
func crdOf(versions string) *object.CRD {
	statuses := map[string]*object.Status{
		"passes":     {Field: &object.Field{Type: "integer"}},
		"wrong-type": {Field: &object.Field{Type: "string"}},
		"missing":    {},
		"no-status":  nil,
	}
	crd := &object.CRD{Name: "a.b", RawVersions: []byte(`"` + versions + `"`)}
	for version := range strings.SplitSeq(versions, ", ") {
		words := strings.Fields(version)
		crd.Versions = append(crd.Versions, object.Version{
			Name: words[0], Status: statuses[words[1]], StatusSubresource: true,
			Served: !strings.Contains(version, "unserved"), Storage: strings.Contains(version, "stored"),
		})
	}
	return crd
}

// The rows are those of the table in docs/reference/rules.md. Each case gives the fate of the last version.
func TestTheRatchet(t *testing.T) {
	type update struct {
		old, new, config string
		deleting         bool
	}
	for _, row := range []struct {
		name  string
		want  crdpolicy.Outcome // empty for silence
		cases []update
	}{
		{"a version failed before, and still fails", crdpolicy.Ratcheted, []update{
			{old: "v1 missing stored", new: "v1 no-status stored"},
			{old: "v1 wrong-type stored", new: "v1 missing stored"},
			{old: "v1 passes stored, v2 missing", new: "v1 passes stored, v2 no-status"},
			{old: "v1 passes stored, v2 wrong-type", new: "v2 wrong-type stored"},
		}},
		{"a failing version is added or newly served, and the old storage version failed", crdpolicy.Ratcheted, []update{
			{old: "v1 missing stored", new: "v2 no-status stored"},
			{old: "v0 passes, v1 missing stored", new: "v1 passes stored, v2 missing"},
			{old: "v1 missing stored, v2 passes unserved", new: "v1 passes stored, v2 missing"},
			{old: "v1 missing stored unserved", new: "v1 missing stored"},
			{old: "v1 wrong-type stored", new: "v2 wrong-type stored"},
			{old: "v1 missing stored, v2 wrong-type unserved", new: "v2 wrong-type stored"},
		}},
		{"any other version fails", crdpolicy.Denied, []update{
			{old: "v1 passes stored", new: "v1 missing stored"},
			{old: "v1 missing stored, v2 passes", new: "v1 missing stored, v2 missing"},
			{old: "v0 missing, v1 passes stored", new: "v1 passes stored, v2 missing"},
			{old: "v1 passes stored, v2 missing unserved", new: "v1 passes stored, v2 missing"},
			{old: "v1 passes stored, v2 wrong-type unserved", new: "v1 passes stored, v2 wrong-type"},
			{old: "v1 missing", new: "v2 missing stored"},
			{old: "v1 missing stored", new: "v1 no-status stored", config: "rules: {missing: warn}"},
			{old: "v1 missing stored", new: "v1 no-status stored", config: "rules: {missing: off}"},
		}},
		{"a version gains a wrong-type", crdpolicy.Denied, []update{
			{old: "v1 missing stored", new: "v1 wrong-type stored"},
			{old: "v1 missing stored", new: "v2 wrong-type stored"},
			{old: "v1 wrong-type stored, v2 missing", new: "v1 wrong-type stored, v2 wrong-type"},
		}},
		{"spec.versions is unchanged, or the CRD is being deleted", "", []update{
			{old: "v1 missing stored", new: "v1 missing stored"},
			{old: "v1 passes stored", new: "v1 missing stored", deleting: true},
		}},
	} {
		t.Run(row.name, func(t *testing.T) {
			for _, c := range row.cases {
				w := crdpolicy.Write{Old: crdOf(c.old), CRD: crdOf(c.new)}
				w.Old.Terminating = c.deleting
				var got crdpolicy.Outcome
				for _, finding := range judge(t, c.config, w).Findings {
					if finding.Version == w.CRD.Versions[len(w.CRD.Versions)-1].Name {
						got = finding.Outcome
					}
				}
				if got != row.want {
					t.Errorf("%+v: got %q, want %q", c, got, row.want)
				}
			}
		})
	}
}
