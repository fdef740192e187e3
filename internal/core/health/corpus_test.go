package health

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"genstamp.io/genstamp/internal/core/health/readiness"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/testutil/corpus"
	"genstamp.io/genstamp/pkg/config"
)

// labelled is a saved object with the verdict of Argo CD's contributors.
type labelled struct {
	json  []byte
	kind  object.Kind
	name  string
	ready bool
}

// irregularPlurals stand in for the CRDs, which the objects come without.
var irregularPlurals = map[string]string{
	"Gateway": "gateways", "MatchableHttpGateway": "httpgateways", "Settings": "settings",
}

func readLabelled(t testing.TB) (objects []labelled) {
	read := func(name string) []byte {
		data, err := os.ReadFile(filepath.Join(corpus.Dir(t), "objects", name))
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	ready := map[string]bool{}
	for line := range strings.Lines(string(read("labels.tsv"))) {
		cells := strings.Fields(line)
		ready[cells[0]] = cells[2] == "ready"
	}
	for line := range bytes.Lines(read("objects.yaml")) {
		if line[0] == '{' {
			u := decode(t, line)
			gvk := u.GroupVersionKind()
			resource, _ := meta.UnsafeGuessKindToResource(gvk)
			plural := cmp.Or(irregularPlurals[gvk.Kind], resource.Resource)
			kind := object.Kind{Group: gvk.Group, Version: gvk.Version, Kind: gvk.Kind, Plural: plural}
			objects = append(objects, labelled{line, kind, u.GetName(), ready[u.GetName()]})
		}
	}
	return objects
}

func decode(t testing.TB, data []byte) *unstructured.Unstructured {
	u := &unstructured.Unstructured{}
	if err := u.UnmarshalJSON(data); err != nil {
		t.Fatal(err)
	}
	return u
}

func byKstatus(t testing.TB, data []byte) readiness.Readiness {
	switch result, err := kstatus.Compute(decode(t, data)); {
	case err != nil:
		return readiness.Unknown
	case result.Status == kstatus.CurrentStatus:
		return readiness.Ready
	case result.Status == kstatus.FailedStatus:
		return readiness.Failed
	default:
		return readiness.NotReady
	}
}

type contender struct {
	name  string
	judge func(testing.TB, labelled) readiness.Readiness
}

func ours(name string, known func(resource string) facts) contender {
	judges := map[object.Kind]*Judge{}
	return contender{name, func(t testing.TB, l labelled) readiness.Readiness {
		if judges[l.kind] == nil {
			judges[l.kind] = newJudge(config.Default().ForKind(l.kind), known(l.kind.Resource()))
		}
		o, err := judges[l.kind].Parse(l.json)
		if err != nil {
			t.Fatal(l.name, err)
		}
		return judges[l.kind].Judge(o, Terms{}).Readiness
	}}
}

var (
	withCatalogue    = ours("genstamp", catalogued)
	withoutCatalogue = ours("genstamp-without-catalogue", func(string) facts { return facts{} })
)

// score holds percentages: the first of the unready objects, the others of the ready ones.
type score struct {
	passed, heldUp, unknown float64
	misses                  []string
}

func (c contender) score(t testing.TB, objects []labelled) (s score) {
	ready := 0.0
	for _, l := range objects {
		got := c.judge(t, l)
		if l.ready {
			ready++
		}
		switch {
		case got == readiness.Unknown:
			if l.ready {
				s.unknown++
			}
			continue
		case got == readiness.Ready && !l.ready:
			s.passed++
		case got != readiness.Ready && l.ready:
			s.heldUp++
		default:
			continue
		}
		s.misses = append(s.misses, fmt.Sprint(l.name, ":", got))
	}
	all := float64(len(objects))
	s.passed, s.heldUp, s.unknown = 100*s.passed/(all-ready), 100*s.heldUp/ready, 100*s.unknown/ready
	return s
}

// knownMisses are the objects on which the rules and the labels disagree.
var knownMisses = map[string]string{
	"o33:not-ready":  "FailedScale is true",
	"o47:not-ready":  "none of its three replicas is available",
	"o77:ready":      "it is behind another object's generation",
	"o80:not-ready":  "an old Argo Rollout has a hash of digits where the generation now is",
	"o128:ready":     "a CronJob is plain data",
	"o189:not-ready": "its status lacks the generation that the catalogue expects",
	"o209:ready":     "its Progressing is that of a finished Deployment",
	"o228:ready":     "an entry of an older generation is taken for a leftover",
	"o386:not-ready": "InstallPlanMissing is true",
	"o390:not-ready": "an upgrade waits for approval",
	"o394:ready":     "a disruption budget that allows nothing is no fault of a release",
}

func TestReadinessOfPublishedObjects(t *testing.T) {
	objects := readLabelled(t)
	// The general rules must be nearly as good alone, as most kinds have no entry in the catalogue.
	for _, c := range []struct {
		contender
		mostUnknown float64
	}{{withCatalogue, 12}, {withoutCatalogue, 14}} {
		s := c.score(t, objects)
		t.Logf("%s: %+v", c.name, s)
		if s.passed > 2 || s.heldUp > 5 || s.unknown >= c.mostUnknown {
			t.Errorf("want at most 2%% passed and 5%% held up, and under %v%% unknown", c.mostUnknown)
		}
	}
	misses := withCatalogue.score(t, objects).misses
	for _, miss := range misses {
		if knownMisses[miss] == "" {
			t.Errorf("%s is a new miss", miss)
		}
	}
	for miss := range knownMisses {
		if !slices.Contains(misses, miss) {
			t.Errorf("%s is no longer a miss: take it off the list", miss)
		}
	}
}

// BenchmarkReadiness prints how often genstamp and kstatus are wrong on the published objects. An op is all of them.
func BenchmarkReadiness(b *testing.B) {
	objects := readLabelled(b)
	theirs := contender{"kstatus", func(t testing.TB, l labelled) readiness.Readiness { return byKstatus(t, l.json) }}
	for _, c := range []contender{withCatalogue, withoutCatalogue, theirs} {
		b.Run(c.name, func(b *testing.B) {
			var s score
			for b.Loop() {
				s = c.score(b, objects)
			}
			b.ReportMetric(s.passed, "%unready-called-ready")
			b.ReportMetric(s.heldUp, "%ready-held-up")
			b.ReportMetric(s.unknown, "%ready-unknown")
		})
	}
}
