package bench

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"genstamp.io/genstamp/test/bed"
	f "genstamp.io/genstamp/test/fixture"
)

// admissions are the values of a label that sends an object to one of them, so that all can take turns in one cluster.
var admissions = []string{"none", "native", "usual", "genstamp"}

// BenchmarkLatency times writes through a real API server.
func BenchmarkLatency(b *testing.B) {
	cluster := bed.New(b, bed.Options{MutatingPolicies: true})
	bed.Must(b, widgets.Install(cluster, f.Good))
	setUpAdmissions(b, cluster)
	row := table(b, "write\tadmission\tp50 µs\tp99 µs\tadded to p50")
	compare := func(name string, count int, labels []string, prepare func(admission string) (write func(revision int) error)) map[string]time.Duration {
		writes, times := make([]func(int) error, len(labels)), make([][]time.Duration, len(labels))
		for i, admission := range labels {
			writes[i] = prepare(admission)
			bed.Eventually(b, func() error { return writes[i](int(time.Now().UnixMicro())) })
		}
		for revision := range count {
			for turn := range labels {
				i, start := (turn+revision)%len(labels), time.Now()
				bed.Must(b, writes[i](revision))
				times[i] = append(times[i], time.Since(start))
			}
		}
		added := map[string]time.Duration{}
		for i, admission := range labels {
			p50 := percentile(times[i], 50)
			added[admission] = p50 - percentile(times[0], 50)
			row("%s\t%s\t%d\t%d\t%+d", name, admission, p50.Microseconds(), percentile(times[i], 99).Microseconds(), added[admission].Microseconds())
		}
		return added
	}
	create := func(object *unstructured.Unstructured, name, admission string) *unstructured.Unstructured {
		object.SetName(name)
		object.SetLabels(map[string]string{"admission": admission})
		bed.Must(b, cluster.Client.Create(b.Context(), object))
		return object
	}
	patch := func(object *unstructured.Unstructured, kind types.PatchType, format string, revision int, options ...client.PatchOption) error {
		return cluster.Client.Patch(b.Context(), object, client.RawPatch(kind, fmt.Appendf(nil, format, revision)), options...)
	}

	for _, c := range []struct{ bytes, count int }{{2_000, 500}, {50_000, 150}} {
		added := compare(fmt.Sprintf("spec of a %d KB object", c.bytes/1000), c.count, append(admissions, "unfiltered"), func(admission string) func(int) error {
			object := create(widget(c.bytes, -1), fmt.Sprint(admission, c.bytes), admission)
			return func(revision int) error {
				before := f.ID(object)
				err := patch(object, types.MergePatchType, `{"spec": {"size": %d}}`, revision)
				if err == nil && (f.ID(object) == before) != (admission == "none") {
					return errors.New(admission + " did not do its job")
				}
				return err
			}
		})
		if over := added["genstamp"] - added["native"]; c.bytes == 2_000 && over > 2*time.Millisecond {
			b.Errorf("a small write takes %s longer than under the native policy", over)
		}
	}

	added := compare("dry run of a 711 KB CRD", 30, admissions, func(admission string) func(int) error {
		kind := f.Kind(admission + "s.large.example.com")
		crd := create(largeCRD(kind, 711_000, f.Good), string(kind), admission)
		const replace = `[{"op": "replace", "path": "/spec/versions/0/schema/openAPIV3Schema/`
		bed.Eventually(b, func() error {
			err := patch(crd, types.JSONPatchType, replace+`properties/status", "value": {"type": "object", "description": "%d"}}]`, 0, client.DryRunAll)
			if apierrors.IsForbidden(err) == (admission == "none") {
				return fmt.Errorf("%s did not do its job: %w", admission, err)
			}
			return nil
		})
		return func(revision int) error {
			return patch(crd, types.JSONPatchType, replace+`properties/spec/properties/part0", "value": {"type": "string", "description": "%d"}}]`, revision, client.DryRunAll)
		}
	})

	if added["genstamp"] > added["usual"]*5/4 { // The two are within the noise of each other.
		b.Errorf("a large CRD gains %s, and %s under the usual webhook", added["genstamp"], added["usual"])
	}

	// No rule of genstamp's takes these, so the two rows differ only by noise.
	before, err := cluster.Metric("webhook", "genstamp_review_duration_seconds_count")
	bed.Must(b, err)
	for kind, rest := range map[string]string{"Pod": "spec: {containers: [{name: a, image: a}]}", "ConfigMap": "data: {a: b}"} {
		compare("label of a "+kind, 1000, []string{"none", "genstamp"}, func(admission string) func(int) error {
			object := create(f.Parse("{apiVersion: v1, kind: "+kind+", metadata: {namespace: default}, "+rest+"}"), admission, admission)
			return func(revision int) error {
				return patch(object, types.MergePatchType, `{"metadata": {"labels": {"revision": "%d"}}}`, revision)
			}
		})
	}
	if after, err := cluster.Metric("webhook", "genstamp_review_duration_seconds_count"); err != nil || after != before {
		b.Errorf("Pods and ConfigMaps made %v calls (%v)", after-before, err)
	}
}

func setUpAdmissions(b *testing.B, cluster *bed.Bed) {
	bed.Must(b, cluster.Install("{stampWebhook: {objectSelector: {matchLabels: {admission: genstamp}}}}"))
	bed.Must(b, cluster.Kubectl("", "patch", "validatingwebhookconfiguration", bed.Release, "--type=json",
		`--patch=[{"op": "add", "path": "/webhooks/0/objectSelector", "value": {"matchLabels": {"admission": "genstamp"}}}]`).Err())
	bed.Must(b, cluster.Kubectl("", "create", "-f", "peer/native.yaml").Err())

	// The same pods with no match conditions show what the call alone costs.
	var own admissionv1.MutatingWebhookConfiguration
	bed.Must(b, cluster.Client.Get(b.Context(), client.ObjectKey{Name: bed.Release}, &own))
	own.ObjectMeta, own.Webhooks[0].MatchConditions = metav1.ObjectMeta{Name: "unfiltered"}, nil
	own.Webhooks[0].ObjectSelector.MatchLabels["admission"] = own.Name
	bed.Must(b, cluster.Client.Create(b.Context(), &own))

	// genstamp is behind the bed's stand-in for a Service, so its peer gets the same hop.
	usual := startUsual(b)
	listener, err := net.Listen("tcp", bed.PodIP+":0")
	bed.Must(b, err)
	b.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go bed.Forward(conn, usual.Address)
		}
	}()
	for _, w := range []struct{ kind, path, group string }{{"Mutating", usual.stamp, widgets.Resource().Group}, {"Validating", usual.validate, "apiextensions.k8s.io"}} {
		bed.Must(b, cluster.Client.Create(b.Context(), f.Parse(fmt.Sprintf(`{apiVersion: admissionregistration.k8s.io/v1, kind: %sWebhookConfiguration,
  metadata: {name: usual}, webhooks: [{name: usual.example.com, admissionReviewVersions: [v1], sideEffects: None,
  clientConfig: {url: "https://%s%s", caBundle: %s}, objectSelector: {matchLabels: {admission: usual}},
  rules: [{apiGroups: [%s], apiVersions: [v1], resources: ["*"], operations: [UPDATE]}]}]}`,
			w.kind, listener.Addr(), w.path, base64.StdEncoding.EncodeToString(usual.CA), w.group))))
	}
}
