package applier

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"genstamp.io/genstamp/internal/core/catalogue"
	"genstamp.io/genstamp/internal/core/object"
)

var noon = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

var kindsByName = map[string]string{
	"Kustomization": "kustomizations.kustomize.toolkit.fluxcd.io", "HelmRelease": "helmreleases.helm.toolkit.fluxcd.io",
	"GitRepository": "gitrepositories.source.toolkit.fluxcd.io", "OCIRepository": "ocirepositories.source.toolkit.fluxcd.io",
	"HelmChart": "helmcharts.source.toolkit.fluxcd.io", "ExternalArtifact": "externalartifacts.source.toolkit.fluxcd.io",
	"ArtifactGenerator": "artifactgenerators.source.extensions.fluxcd.io", "ConfigMap": "configmaps",
	"Canary": "canaries.flagger.app", "Rollout": "rollouts.argoproj.io", "Deployment": "deployments.apps",
	"ApplicationSet": "applicationsets.argoproj.io",
}

// stored is an object in the namespace ops, at generation 2. In its members, T-5m is five minutes before noon.
type stored struct{ kind, name, metadata, spec, status string }

func (s stored) feed(t *testing.T) (Listed, *Feed) {
	t.Helper()
	text := fmt.Sprintf("{metadata: {namespace: ops, name: %s, generation: 2, creationTimestamp: T-24h, %s}, spec: {%s}, status: {%s}}",
		s.name, s.metadata, s.spec, s.status)
	text = regexp.MustCompile(`T-\w+`).ReplaceAllStringFunc(text, func(ago string) string {
		return noon.Add(duration(ago[1:])).Format(`"` + time.RFC3339 + `"`)
	})
	data, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		t.Fatal(text, err)
	}
	d, err := object.Decode(data)
	if err != nil {
		t.Fatal(err)
	}
	plural, group, _ := strings.Cut(kindsByName[s.kind], ".")
	kind := object.Kind{Group: group, Plural: plural, Kind: s.kind}
	return Listed{Group: group, Kind: s.kind, Key: d.Metadata.Key}, ReadFeed(kind, d, Read(kind, d))
}

// lagOf holds the first object to the rest, of which it sees only those that are asked for.
func lagOf(t *testing.T, objects ...stored) Lag {
	t.Helper()
	cluster := map[Listed]*Feed{}
	for _, s := range objects {
		name, feed := s.feed(t)
		cluster[name] = feed
	}
	_, first := objects[0].feed(t)
	read := map[Listed]*Feed{}
	for needed := first.Needs(); len(needed) > 0; needed = needed[1:] {
		if _, done := read[needed[0]]; !done {
			read[needed[0]] = cluster[needed[0]]
			needed = append(needed, cluster[needed[0]].Needs()...)
		}
	}
	return first.Lag(func(l Listed) Found {
		return Found{Feed: read[l], Forbidden: l.Namespace == "closed", Skipped: l.Name == "skipped"}
	}, noon)
}

type lagCase struct {
	story   string
	objects []stored
	state   LagState
	says    string
}

func checkLags(t *testing.T, cases []lagCase) {
	t.Helper()
	for _, c := range cases {
		lag := lagOf(t, c.objects...)
		said := fmt.Sprintf("%s; at %s", lag.Why, lag.Revisions)
		if lag.Trouble != nil {
			said += "; " + lag.Trouble.Source.Name + ": " + lag.Trouble.Text
		}
		if lag.State != c.state || !strings.Contains(said, c.says) {
			t.Errorf("%s:\ngot  %d, %s\nwant %d, %s", c.story, lag.State, said, c.state, c.says)
		}
	}
}

func source(kind, revision string) stored {
	return stored{kind: kind, name: "shop", status: "observedGeneration: 2, artifact: {revision: '" + revision + "'}, conditions: [" + isReady + "]"}
}

func (s stored) withStatus(old, present string) stored {
	s.status = strings.ReplaceAll(s.status, old, present)
	return s
}

func (s stored) withSpec(members string) stored {
	s.spec = strings.TrimPrefix(s.spec+", "+members, ", ")
	return s
}

func kustomizationAt(kind, revision string) stored {
	return stored{kind: "Kustomization", name: "app", spec: "sourceRef: {kind: " + kind + ", name: shop}", status: kustomization(revision, revision, isReady)}
}

func helmReleaseAt(version, more string) stored {
	return stored{kind: "HelmRelease", name: "app", status: kustomization(version, "", isReady) + ", " + more}
}

func TestAnApplierIsHeldToItsSource(t *testing.T) {
	const oldTag, newTag = "v1.0.0@sha256:aaa", "v2.0.0@sha256:bbb"
	onOld, onNew := kustomizationAt("OCIRepository", oldTag), kustomizationAt("OCIRepository", newTag)
	oldChart, newChart := source("OCIRepository", oldTag), source("OCIRepository", newTag)
	bumped := oldChart.withStatus("observedGeneration: 2, artifact", "observedGeneration: 1, artifact")
	stalled := `{type: Stalled, status: "True"}, ` + notReady("URLInvalid")
	release := func(version, digest string) stored {
		return helmReleaseAt(version, "lastAttemptedRevisionDigest: '"+digest+"'").withSpec("chartRef: {kind: OCIRepository, name: shop}")
	}
	elsewhere := func(key string) stored {
		return stored{kind: "Kustomization", name: "app", spec: "sourceRef: {kind: GitRepository, " + key + "}"}
	}
	checkLags(t, []lagCase{
		{"a tag is bumped", []stored{onOld, bumped}, Behind, "ocirepository.source.toolkit.fluxcd.io/shop -n ops has not produced its artifact"},
		{"the tag does not exist", []stored{onOld, bumped.withStatus(isReady, notReady("PullFailed"))}, Behind, "shop: PullFailed: one\ntwo"},
		{"the source has given up", []stored{onOld, oldChart.withStatus(isReady, stalled)}, Behind, "shop: URLInvalid"},
		{"the tag is fetched", []stored{onOld, newChart}, Behind, "it has not taken up " + newTag},
		{"the tag is applied", []stored{onNew, newChart}, CaughtUp, "at [" + newTag + "]"},
		{"the registry is away since", []stored{onNew, newChart.withStatus(isReady, notReady("PullFailed"))}, CaughtUp, "shop: PullFailed"},

		{"a release has the old chart", []stored{release("1.0.0+aaa", "sha256:aaa"), newChart}, Behind, "has not taken up"},
		{"it is stalled on the old chart", []stored{release("1.0.0+aaa", "sha256:aaa").withStatus(isReady, stalled), newChart}, Behind, "has not taken up"},
		{"its tag has moved", []stored{release("2.0.0+aaa", "sha256:aaa"), newChart}, Behind, "has not taken up"},
		{"it has the new chart", []stored{release("2.0.0+bbb", "sha256:bbb"), newChart}, CaughtUp, ""},
		{"its tag is no version", []stored{release("2.0.0+bbb", "latest@sha256:bbb"), source("OCIRepository", "latest@sha256:bbb")}, CaughtUp, ""},

		{"the applier is suspended", []stored{onOld.withSpec("suspend: true"), newChart}, CaughtUp, ""},
		{"the source is suspended", []stored{onOld, bumped.withSpec("suspend: true")}, CaughtUp, "shop: it is suspended"},
		{"the source is new", []stored{onOld, {kind: "OCIRepository", name: "shop", status: "observedGeneration: -1"}}, Behind, "has not produced"},
		{"the source is missing", []stored{onOld}, Behind, "does not exist"},
		{"the source may not be read", []stored{elsewhere("name: shop, namespace: closed")}, Unproven, "shop -n closed, which you may not read"},
		{"the source is skipped", []stored{elsewhere("name: skipped")}, CaughtUp, ""},
	})
}

func TestAChartInGitIsHeldToTheCommit(t *testing.T) {
	release := func(version string) stored { return helmReleaseAt(version, "helmChart: ops/shop") }
	chart := func(version, commit string) stored {
		built := source("HelmChart", version).withSpec("sourceRef: {kind: GitRepository, name: shop}")
		return built.withStatus("artifact:", "observedSourceArtifactRevision: "+commit+", artifact:")
	}
	git := source("GitRepository", "new")
	published := source("HelmChart", "v1.0.0").withSpec("sourceRef: {kind: HelmRepository, name: shop}")
	checkLags(t, []lagCase{
		{"the commit is fetched", []stored{release("1.0.0"), chart("1.0.0", "old"), git}, Behind, "helmchart.source.toolkit.fluxcd.io/shop -n ops has not taken up new"},
		{"the chart is being built", []stored{release("1.0.0"), chart("1.0.0", "new").withStatus(isReady, isUnknown), git}, Behind, "has not produced"},
		{"it does not build", []stored{release("1.0.0"), chart("1.0.0", "new").withStatus(isReady, notReady("InvalidChart")), git}, Behind, "InvalidChart"},
		{"it is built", []stored{release("1.0.0"), chart("1.1.0", "new"), git}, Behind, "it has not taken up 1.1.0"},
		{"it is released", []stored{release("1.1.0"), chart("1.1.0", "new"), git}, CaughtUp, "at [new 1.1.0]"},
		{"an index changes all the time, and is no input", []stored{release("1.0.0"), published}, CaughtUp, ""},
	})
}

func TestAChildOfAnArtifactGeneratorIsHeldToTheCommit(t *testing.T) {
	// The digests are those of "repo=[digest=,revision=old,url=]", and of the same with new.
	const ofOld = "sha256:471c84dcd0d7fe5084f6e78abe7dc60ff0fffdafaf0bbf43db56a463fdf0834c"
	const ofNew = "sha256:5279f7b7c29a21aaf4d0d32a0cb8ecaca513972d5f6db420aeb4443a15d8291f"
	generator := func(digest string) stored {
		return stored{kind: "ArtifactGenerator", name: "shop", spec: "sources: [{alias: repo, kind: GitRepository, name: shop}]",
			status: "observedSourcesDigest: '" + digest + "', conditions: [" + isReady + "]"}
	}
	artifact := func(revision string) stored {
		return source("ExternalArtifact", revision).withSpec("sourceRef: {kind: ArtifactGenerator, name: shop}")
	}
	child, git := kustomizationAt("ExternalArtifact", "a"), source("GitRepository", "new")
	ownSource := stored{kind: "ArtifactGenerator", name: "shop", spec: "sources: [{kind: ExternalArtifact, name: shop}]"}
	byAnother := source("ExternalArtifact", "a").withStatus("artifact: {", "artifact: {metadata: {org.opencontainers.image.revision: commit}, ")
	checkLags(t, []lagCase{
		{"the commit is fetched", []stored{child, artifact("a"), generator(ofOld), git}, Behind, "artifactgenerator.source.extensions.fluxcd.io/shop -n ops has not taken up new"},
		{"it does not build", []stored{child, artifact("a"), generator(ofOld).withStatus(isReady, notReady("BuildFailed")), git}, Behind, "shop: BuildFailed"},
		{"the artifact is new", []stored{child, artifact("b"), generator(ofNew), git}, Behind, "it has not taken up b"},
		{"it is applied", []stored{kustomizationAt("ExternalArtifact", "b"), artifact("b"), generator(ofNew), git}, CaughtUp, "at [new b]"},
		{"the commit left the artifact unchanged", []stored{child, artifact("a"), generator(ofNew), git}, CaughtUp, "at [new a]"},
		{"another controller writes the artifact", []stored{child, byAnother}, CaughtUp, "at [a commit]"},
		{"the inputs go round", []stored{child, artifact("a"), ownSource}, Behind, ""},
	})
}

func written(when, fields string) string {
	return "managedFields: [{manager: kubectl, time: " + when + ", fieldsV1: {" + fields + "}}]"
}

func statusWritten(when string) string {
	return "managedFields: [{manager: controller, subresource: status, time: " + when + "}]"
}

func configMap(when string) stored {
	return stored{kind: "ConfigMap", name: "values", metadata: written(when, "'f:data': {}")}
}

func TestAHelmReleaseIsHeldToItsValues(t *testing.T) {
	release := func(looked string) stored {
		return stored{kind: "HelmRelease", name: "app", metadata: statusWritten(looked),
			spec: "interval: 10m, valuesFrom: [{kind: ConfigMap, name: values}]", status: "conditions: [" + isReady + "]"}
	}
	atWork := release("T-1s").withStatus(isReady, isReady+`, {type: Reconciling, status: "True", reason: Progressing}`)
	upgraded := func(took string) stored {
		return release("T-5s").withStatus("2}]", "2, lastTransitionTime: T-5s}], lastAttemptedReleaseActionDuration: "+took)
	}
	watched := configMap("T-1m")
	watched.metadata += ", labels: {reconcile.fluxcd.io/watch: Enabled}"
	asked := release("T-1m")
	asked.metadata = strings.Replace(asked.metadata, "[", "[{manager: flux, time: T-1m}, ", 1)
	labelled := stored{kind: "ConfigMap", name: "values", metadata: written("T-1m", "'f:metadata': {}")}
	secret := stored{kind: "HelmRelease", name: "app", spec: "valuesFrom: [{kind: Secret, name: values}]"}
	checkLags(t, []lagCase{
		{"the values are new", []stored{release("T-5m"), configMap("T-1m")}, Due, "every 10m0s; flux reconcile"},
		{"it has begun to look", []stored{atWork, configMap("T-1m")}, Behind, "at work"},
		{"an upgrade that began before has ended", []stored{upgraded("2m"), configMap("T-1m")}, Due, ""},
		{"it has upgraded to them", []stored{upgraded("30s"), configMap("T-1m")}, CaughtUp, ""},
		{"it has found nothing to do", []stored{release("T-5s"), configMap("T-1m")}, CaughtUp, ""},
		{"it looked in the same second, by chance", []stored{release("T-1m"), configMap("T-1m")}, Due, ""},
		{"it looked in the same second, as it watches", []stored{release("T-1m"), watched}, CaughtUp, ""},
		{"it looked in the same second, as it was asked to", []stored{asked, configMap("T-1m")}, CaughtUp, ""},
		{"it watches, and has not looked", []stored{release("T-5m"), watched}, Due, ""},
		{"its controller is away", []stored{release("T-1h"), configMap("T-12m")}, Unproven, "its interval has passed"},
		{"only a label is new", []stored{release("T-5m"), labelled}, CaughtUp, ""},
		{"it is suspended", []stored{release("T-5m").withSpec("suspend: true"), configMap("T-1m")}, CaughtUp, ""},
		{"there are no values", []stored{release("T-5m")}, CaughtUp, ""},
		{"the values are secret", []stored{secret}, Unproven, "reads no Secret"},
	})
	if _, feed := secret.feed(t); len(feed.Needs()) > 0 {
		t.Errorf("it asks for %v", feed.Needs())
	}
}

func TestAKustomizationIsHeldToItsVariables(t *testing.T) {
	ran := func(ended, took string) stored {
		return stored{kind: "Kustomization", name: "app", metadata: statusWritten("T-1s"),
			spec:   "interval: 10m, postBuild: {substituteFrom: [{kind: ConfigMap, name: values}]}",
			status: "conditions: [" + isReady + "], history: [{lastReconciled: " + ended + ", lastReconciledDuration: " + took + "}]"}
	}
	checkLags(t, []lagCase{
		{"the variables are new", []stored{ran("T-5m", "1s"), configMap("T-1m")}, Due, "configmap/values -n ops was written"},
		{"its health checks outlasted the write", []stored{ran("T-1s", "2m"), configMap("T-1m")}, Due, ""},
		{"it waits for a dependency", []stored{ran("T-5m", "1s").withStatus(isReady, notReady("DependencyNotReady")), configMap("T-1m")}, Due, ""},
		{"they do not build", []stored{ran("T-5m", "1s").withStatus(isReady, notReady("BuildFailed")), configMap("T-1m")}, CaughtUp, ""},
		{"they are applied", []stored{ran("T-1s", "20s"), configMap("T-1m")}, CaughtUp, ""},
	})
}

func TestACanaryIsHeldToItsTarget(t *testing.T) {
	canary := func(phase, since string) stored {
		return stored{kind: "Canary", name: "web", metadata: statusWritten("T-1s"), spec: "targetRef: {kind: Deployment, name: web}",
			status: "trackedConfigs: {configmap/values: abc}, conditions: [{type: Promoted, reason: " + phase + ", lastUpdateTime: " + since + "}]"}
	}
	workload := func(name, when string) stored {
		return stored{kind: "Deployment", name: name, metadata: written(when, "'f:spec': {'f:template': {}}")}
	}
	target := func(when string) stored { return workload("web", when) }
	primary := func(when string) stored { return workload("web-primary", when) }
	scaled := stored{kind: "Deployment", name: "web", metadata: written("T-1s", "'f:spec': {'f:replicas': {}}")}
	promoted := []stored{canary("Succeeded", "T-1h"), primary("T-62m")}
	checkLags(t, []lagCase{
		{"the image is new", append(promoted, target("T-10s")), Due, "deployment.apps/web -n ops was written after its last look, and it looks every 1m0s"},
		{"it is to cure a failed one", []stored{canary("Failed", "T-1h"), target("T-10s")}, Due, ""},
		{"the analysis has begun", []stored{canary("Progressing", "T-5s"), target("T-10s")}, CaughtUp, ""},
		{"it has failed", []stored{canary("Failed", "T-5s"), target("T-40s")}, CaughtUp, ""},
		{"it is promoted", []stored{canary("Succeeded", "T-5s"), primary("T-20s"), target("T-40s")}, CaughtUp, ""},
		{"it came while the one before was promoted", []stored{canary("Succeeded", "T-5s"), primary("T-3m"), target("T-2m")}, Due, ""},
		{"the write changed nothing", append(promoted, target("T-80s")), CaughtUp, ""},
		{"Flagger has scaled it", append(promoted, scaled), CaughtUp, ""},
		{"its configuration is new", append(promoted, target("T-2h"), configMap("T-10s")), Due, "configmap/values"},
		{"it looks seldom", []stored{canary("Initialized", "T-1h").withSpec("analysis: {interval: 5m}"), target("T-4m")}, Due, "every 5m0s"},
	})
}

func TestARolloutIsHeldToItsWorkload(t *testing.T) {
	rollout := func(observed string) stored {
		return stored{kind: "Rollout", name: "web", spec: "workloadRef: {kind: Deployment, name: web}", status: "workloadObservedGeneration: '" + observed + "'"}
	}
	workload := stored{kind: "Deployment", name: "web"}
	checkLags(t, []lagCase{
		{"the workload is new", []stored{rollout("1"), workload}, Behind, "it has not taken up generation 2 of deployment.apps/web"},
		{"it is taken up", []stored{rollout("2"), workload}, CaughtUp, ""},
		{"it has a template of its own", []stored{{kind: "Rollout", name: "web", spec: "template: {}"}}, CaughtUp, ""},
		{"its spec has other types", []stored{{kind: "Rollout", name: "web", spec: "workloadRef: [7, {name: []}], suspend: x"}}, CaughtUp, ""},
	})
}

func TestEveryInputInTheCatalogueIsWhole(t *testing.T) {
	proofs := []catalogue.Proof{catalogue.ByRevision, catalogue.ByDigest, catalogue.ByGeneration, catalogue.ByReadiness, catalogue.ByTime}
	for _, fact := range catalogue.ReadsInputs.Facts() {
		for _, in := range fact.Inputs {
			if in.By == catalogue.ByPolling && in.Ref != "" && in.DefaultInterval > 0 {
				continue
			}
			hasRecord := in.Taken != "" || in.Interval != "" || in.By == catalogue.ByReadiness || catalogue.AppliesObjects.OfKind(fact.Kinds[0]) != nil
			if (in.Ref == "") == (in.Keys == "") || len(in.Kinds) == 0 || !slices.Contains(proofs, in.By) || !hasRecord {
				t.Errorf("%s: %+v", fact.Kinds, in)
			}
		}
	}
}
