package doctor

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"genstamp.io/genstamp/test/bed"
	"genstamp.io/genstamp/test/fixture"
)

const (
	plain      fixture.Kind = "plains.plain.example"
	copier     fixture.Kind = "caches.copier.example"
	stack      fixture.Kind = "stacks.copier.example"    // owns a part, which owns a Deployment that has the stack's annotation
	part       fixture.Kind = "parts.copier.example"     // has no annotation itself
	declarer   fixture.Kind = "declarers.copier.example" // has one annotation in its metadata and in spec.podAnnotations
	catalogued fixture.Kind = "redisclusters.redis.redis.opstreelabs.in"
	policed    fixture.Kind = "vaults.policy.example"   // only listed annotations, in one namespace of many
	picky      fixture.Kind = "lockers.policy.example"  // its policy lists the ID, but no request annotation
	late       fixture.Kind = "ledgers.policy.example"  // its policy comes when its object is already stamped
	frozen     fixture.Kind = "archives.policy.example" // no update is allowed
	strict     fixture.Kind = "machines.webhook.example"
	terse      fixture.Kind = "engines.webhook.example"
	lenient    fixture.Kind = "routers.webhook.example"
	empty      fixture.Kind = "vacants.legacy.example" // it also breaks a CRD rule
	bypassed   fixture.Kind = "pools.karpenter.sh"     // so does this
)

var kinds = []fixture.Kind{plain, copier, stack, part, declarer, catalogued, policed, picky, late, frozen, strict, terse, lenient, empty, bypassed}

// The user's own configuration, which doctor's values must keep.
const ownConfig = `
crds:
  overrides: [{match: ["*.ours.example"], level: deny, reason: ours, expires: 2099-01-31}]
stamp:
  overrides: [{match: ["*.plain.example"], copyTo: [plain.example/id]}]
`

const (
	policedNamespace = "zz-regulated"
	ownGroups        = "--own-groups=plain.example,copier.example,policy.example,webhook.example,legacy.example,opstreelabs.in"
)

type story struct {
	*bed.Bed
	values string // the last that doctor printed
}

// The steps share one cluster, and each needs those before it.
func TestDoctor(t *testing.T) {
	s := &story{Bed: bed.New(t, bed.Options{})}
	s.plant(t)
	s.run(t, []step{
		{"before the install it finds copiers and policies", s.beforeInstall},
		{"it sums up what it may not see", s.withFewRights},
		{"its values keep the stamp from restarting pods and from being denied", s.installValues},
		{"after the install it finds what webhooks do with the bump", s.afterInstall},
		{"the chart publishes the values that it takes for defaults", s.publishedValues},
		{"its next values leave nothing to do", s.upgradeValues},
		{"it turns history off for a policy that lists the other keys", s.historyPolicy},
		{"it does not blame the webhook for passing over a skipped user", s.asSkippedUser},
		{"it notices webhooks that do not answer", s.whileDown},
	})
}

type step struct {
	name string
	run  func(*testing.T)
}

func (s *story) run(t *testing.T, steps []step) {
	for _, step := range steps {
		if !t.Run(step.name, step.run) {
			return
		}
	}
}

func (s *story) create(t testing.TB, object *unstructured.Unstructured) *unstructured.Unstructured {
	t.Helper()
	bed.Must(t, s.Client.Create(t.Context(), object))
	return object
}

func fromHelm(kind fixture.Kind, namespace string, size int) *unstructured.Unstructured {
	object := fixture.Annotated(kind.Object("one", size), helmKey, "shop")
	object.SetNamespace(namespace)
	return object
}

func (s *story) plant(t *testing.T) {
	for _, kind := range kinds {
		version := fixture.Good
		if kind == empty || kind == bypassed {
			version = fixture.Missing
		}
		bed.Must(t, kind.Install(s.Bed, version))
	}
	for _, kind := range []fixture.Kind{plain, copier, picky, late, frozen, strict, terse, lenient} {
		s.create(t, fromHelm(kind, "default", 1))
	}
	bed.Must(t, runCopier(t.Context(), s.Bed, copier))
	_, err := fixture.AwaitObserved(s.Bed, fromHelm(copier, "default", 1))
	bed.Must(t, err)

	top, middle := s.create(t, fromHelm(stack, "default", 1)), part.Object("one", 1)
	middle.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(top, stack.GVK())})
	s.create(t, ownedWorkload("Deployment", "of-part", s.create(t, middle), helmKey, "shop"))
	s.create(t, ownedWorkload("StatefulSet", "of-redis", s.create(t, fromHelm(catalogued, "default", 1)), helmKey, "shop"))
	declaring := fromHelm(declarer, "default", 1)
	bed.Must(t, unstructured.SetNestedField(declaring.Object, "shop", "spec", "podAnnotations", helmKey))
	s.create(t, ownedWorkload("StatefulSet", "of-declarer", s.create(t, declaring), helmKey, "shop"))
	bed.Eventually(t, func() error { // The controller manager then has nothing left to write.
		return s.Kubectl("", "wait", "deployment/of-part", "--for=jsonpath={.status.conditions[?(@.type=='Progressing')].reason}=NewReplicaSetAvailable").Err()
	})

	// More namespaces than doctor samples come before the one that the policy covers.
	for i := range 12 {
		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("team-", i)}}
		if i == 0 {
			namespace.Name, namespace.Labels = policedNamespace, map[string]string{"regulated": "yes"}
		}
		bed.Must(t, s.Client.Create(t.Context(), namespace))
		s.create(t, fromHelm(policed, namespace.Name, 1))
	}
	addPolicy(t, s.Bed, policed, allowing(), `{matchLabels: {regulated: "yes"}}`, fixture.Annotated(fromHelm(policed, policedNamespace, 1), "other", "x"))
	addPolicy(t, s.Bed, frozen, "oldObject == null", "{}", frozen.Object("one", 2))
	addWebhook(t, s.Bed, strict, fixture.RefuseUnknownFields)
	addWebhook(t, s.Bed, terse, refuseWithoutSayingWhy)
	addWebhook(t, s.Bed, lenient, allowAll)
}

func (s *story) beforeInstall(t *testing.T) {
	config := filepath.Join(t.TempDir(), "genstamp.yaml")
	bed.Must(t, os.WriteFile(config, []byte(ownConfig), 0o600))
	var r report
	var text, starting string
	changingNothing(t, s.Bed, func() {
		r, text = examine(t, s.Bed, 1, ownGroups), run(t, s.Bed, 1, ownGroups)
		starting = run(t, s.Bed, 1, ownGroups, "-o", "values")
		s.values = run(t, s.Bed, 1, ownGroups, "-o", "values", "--config", config)
	})
	r.finds(t, "Cache copies-annotations", "Stack copies-annotations", "Vault refuses-stamp")
	r.leftUnchecked(t, "refuses-any-write", frozen)
	r.leftUnchecked(t, "no-object", empty)
	r.leftUnchecked(t, "no-annotation-to-trace", part)
	r.leftUnchecked(t, "bump-needs-install", strict)
	if strings.Contains(r.text+text, "plain") {
		t.Errorf("the plain kind is mentioned:\n%s%s", r.text, text)
	}
	contains(t, text, "genstamp is not installed", "statefulset.apps/one -n default holds "+helmKey, "ValidatingAdmissionPolicy 'vaults'")

	contains(t, starting, "ownGroups: [plain.example, ", "history: 5\n", "crds:\n    level: warn\n", "- "+string(empty)+"\n        level: warn", "    - apps\n", "    - plain.example\n")
	contains(t, s.values, "crds:\n    level: warn\n") // The file names no level.
	for _, needless := range []string{string(bypassed), string(catalogued)} {
		if strings.Contains(starting, needless) {
			t.Errorf("the values hold %s:\n%s", needless, starting)
		}
	}
	examine(t, s.Bed, 0, ownGroups, "-n", "team-1").finds(t)
	examine(t, s.Bed, 0).finds(t) // With no own groups, nothing here would be stamped but workloads.
}

func (s *story) withFewRights(t *testing.T) {
	for _, args := range []string{
		"create clusterrole reader --verb=list --resource=crds," + string(plain),
		"create clusterrolebinding reader --clusterrole=reader --user=reader",
	} {
		bed.Must(t, s.Kubectl("", strings.Fields(args)...).Err())
	}
	bed.Eventually(t, func() error { return s.Kubectl("", "get", string(plain), "--as=reader").Err() })

	r := examine(t, s.Bed, 2, ownGroups, "--as=reader")
	r.finds(t)
	r.leftUnchecked(t, "may-not-dry-run", plain)
	r.leftUnchecked(t, "may-not-read", copier)
	if values := run(t, s.Bed, 2, "--as=reader", "-o", "values"); values != "" {
		t.Errorf("it printed values, though it cannot know what they would replace:\n%s", values)
	}
}

// install adds what doctor has no view on.
func (s *story) install(t *testing.T) {
	t.Helper()
	values := strings.Replace(s.values, "\nmonitor:\n", "\nmonitor:\n  enabled: true\n", 1)
	values = strings.Replace(values, "\n  stamp:\n", "\n  stamp:\n    skipUsers: [skipped]\n", 1)
	bed.Must(t, s.Install(values+"replicas: 1\n"))
}

func (s *story) installValues(t *testing.T) {
	statefulSet := func() (set appsv1.StatefulSet) {
		bed.Must(t, s.Client.Get(t.Context(), client.ObjectKey{Namespace: "default", Name: "one"}, &set))
		return set
	}
	before := statefulSet()
	s.install(t)

	for size := 2; size <= 4; size++ {
		for _, object := range []*unstructured.Unstructured{fromHelm(plain, "default", size), fromHelm(copier, "default", size), fromHelm(policed, policedNamespace, size)} {
			changed := fixture.Write{Method: fixture.UpdateMethods[size-2]}.Send(s.Bed, object)
			bed.Must(t, changed.Err)
			if stamped := fixture.ID(changed.Unstructured) != ""; stamped != (object.GetKind() == "Plain") {
				t.Errorf("a %s has the annotations %v", object.GetKind(), changed.GetAnnotations())
			}
			redeployed := s.Genstamp("redeploy", object.GetKind()+"/one", "-n", object.GetNamespace())
			bed.Must(t, redeployed.Err())
			contains(t, redeployed.Stdout, fmt.Sprintf("generation %d -> %d", changed.GetGeneration(), changed.GetGeneration()+1))
		}
		_, err := fixture.AwaitObserved(s.Bed, copier.Object("one", size))
		bed.Must(t, err)
	}
	// A StatefulSet's generation counts every change of its spec, so a template that changed back would show too.
	after := statefulSet()
	if *after.Spec.Replicas != 4 || after.Generation != before.Generation+3 || !reflect.DeepEqual(after.Spec.Template, before.Spec.Template) {
		t.Errorf("three changes of size took the StatefulSet from\n%+v to\n%+v", before, after)
	}
	created := fromHelm(policed, policedNamespace, 1)
	created.SetName("two")
	s.create(t, created)
}

func (s *story) afterInstall(t *testing.T) {
	bed.Must(t, fixture.Write{Method: fixture.Merge}.Send(s.Bed, late.Object("one", 2)).Err)
	addPolicy(t, s.Bed, late, allowing(), "{}", late.Object("one", 3))
	addPolicy(t, s.Bed, picky, allowing(fixture.IDKey, fixture.StampedForKey), "{}", fixture.Annotated(picky.Object("one", 1), "other", "x"))

	var r report
	changingNothing(t, s.Bed, func() { r, s.values = examine(t, s.Bed, 1), run(t, s.Bed, 1, "-o", "values") })
	r.finds(t, "Machine refuses-bump", "Engine refuses-bump", "Router bump-withheld", "Ledger refuses-stamp", "Locker refuses-stamp")
	if r.Webhooks.CRDs != "answers" || r.Webhooks.Stamp != "answers" || !slices.Equal(r.UnstampedNamespaces, []string{"genstamp", "kube-node-lease", "kube-system"}) {
		t.Errorf("the installation is described as:\n%s", r.text)
	}
	contains(t, s.values, string(copier), string(policed), "plain.example/id", "*.ours.example", "2099-01-31")
}

func (s *story) upgradeValues(t *testing.T) {
	deploy := func(kind fixture.Kind, id string) (generation int64) {
		reply := fixture.Write{Method: fixture.Merge}.Send(s.Bed, fixture.Annotated(kind.Object("one", 1), fixture.DeploymentIDKey, id))
		bed.Must(t, reply.Err)
		return reply.GetGeneration()
	}
	withheld := deploy(lenient, "first")
	s.install(t)
	if lifted := deploy(lenient, "second"); withheld != 1 || lifted != 2 {
		t.Errorf("behind a lenient webhook the generation was %d, and %d with the guard lifted; want 1 and 2", withheld, lifted)
	}
	bed.Must(t, s.Genstamp("redeploy", "machine/one", "engine/one", "locker/one").Err())

	// Values cannot take off the stamp that an object already holds.
	contains(t, run(t, s.Bed, 1), "Findings that need action: 1.", "already holds")
	bed.Must(t, s.Kubectl("", "annotate", string(late), "one", fixture.IDKey+"-", fixture.StampedForKey+"-", fixture.HistoryKey+"-").Err())
	if again := run(t, s.Bed, 0, "-o", "values"); again != s.values {
		t.Errorf("the values were\n%s\nand once installed are\n%s", s.values, again)
	}
}

func (s *story) historyPolicy(t *testing.T) {
	expression := allowing(fixture.IDKey, fixture.StampedForKey, fixture.RedeployKey, fixture.DeploymentIDKey)
	addPolicy(t, s.Bed, declarer, expression, "{}", fixture.Annotated(declarer.Object("one", 1), "other", "x"))
	contains(t, run(t, s.Bed, 1), "denied for genstamp.io/history alone")
	if values := run(t, s.Bed, 1, "-o", "values"); values != strings.Replace(s.values, "history: 5", "history: 0", 1) {
		t.Errorf("the values were\n%s\nand are now\n%s", s.values, values)
	}
}

func (s *story) asSkippedUser(t *testing.T) {
	r := s.Genstamp("doctor", "--as=skipped", "--as-group=system:masters")
	if r.ExitCode != 2 || r.Stdout != "" || !strings.Contains(r.Stderr, `the writes of "skipped" alone`) {
		t.Errorf("%+v", r)
	}
}

func (s *story) whileDown(t *testing.T) {
	defer s.Node.Kill("webhook")()
	r := examine(t, s.Bed, 1)
	if r.Webhooks.CRDs != "silent" || r.Webhooks.Stamp != "silent" {
		t.Errorf("the installation is described as:\n%s", r.text)
	}
}
