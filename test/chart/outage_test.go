package chart

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"genstamp.io/genstamp/test/bed"
	f "genstamp.io/genstamp/test/fixture"
)

func TestOutage(t *testing.T) {
	t.Parallel()
	b := installed(t, "{crdWebhook: {timeoutSeconds: 3}, stampWebhook: {timeoutSeconds: 2}}")
	const converted f.Kind = "conversions.example.com"
	bed.Must(t, converted.Install(b, f.Good))
	failedOpen := func(t *testing.T) float64 {
		count, err := b.APIServerMetric("apiserver_admission_webhook_fail_open_count", `name="stamp.genstamp.io"`)
		bed.Must(t, err)
		return count
	}

	for name, fault := range map[string]func(string) func(){"killed": b.Node.Kill, "hung": b.Node.Hang} {
		t.Run(name, func(t *testing.T) {
			resume := fault("webhook")
			defer awaitHealthy(t, b)
			defer resume()

			// A write that makes no call has nothing to wait for.
			before := failedOpen(t)
			inKubeSystem := f.Workload("DaemonSet", name, "")
			inKubeSystem.SetNamespace("kube-system")
			for _, manifest := range []*unstructured.Unstructured{
				f.Parse("{apiVersion: v1, kind: Pod, metadata: {namespace: default, name: " + name + "}, spec: {containers: [{name: a, image: a}]}}"),
				f.Parse("{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {namespace: default, name: " + name + "}, spec: {holderIdentity: a}}"),
				inKubeSystem,
			} {
				bed.Must(t, f.Write{Method: f.Create}.Send(b, manifest).Err)
			}
			bed.Must(t, f.Write{Method: f.Create, User: "system:node:a", Groups: []string{"system:nodes"}}.Send(b, widgets.Object("node-"+name, 1)).Err)
			if calls := failedOpen(t) - before; calls != 0 {
				t.Errorf("%v writes waited for the webhook", calls)
			}

			failures := underTraffic(t, b, func() {
				defer resume() // Handshakes with a hung pod would take long to give up.
				reply := f.Write{Method: f.Create}.Send(b, widgets.Object(name, 1))
				if bed.Must(t, reply.Err); f.ID(reply.Unstructured) != "" || failedOpen(t) == before {
					t.Error("the webhook answered, so there was no outage")
				}
				bed.Must(t, f.Kind(name+"s.cert-manager.io").Install(b, f.Missing))
				bundle := base64.StdEncoding.EncodeToString(bed.Certificate(t, time.Now().Add(time.Hour))["ca.crt"])
				kubectl(t, b, "patch", "crd", string(converted), "--type=merge", "--patch", fmt.Sprintf(`{"spec": {"conversion": {"strategy": "Webhook",
					"webhook": {"conversionReviewVersions": ["v1"], "clientConfig": {"url": "https://127.0.0.1:1", "caBundle": %q}}}}}`, bundle))
				if err := (f.Write{Method: f.Create}).Send(b, refused.CRD(f.Missing)).Err; err == nil || !strings.Contains(err.Error(), "failed calling webhook") {
					t.Errorf("a bad CRD: %v", err)
				}
			})
			for _, failure := range failures {
				if strings.Contains(failure.Error(), "stamp.genstamp.io") {
					t.Errorf("an ordinary write failed: %v", failure)
				}
			}
		})
	}
}
