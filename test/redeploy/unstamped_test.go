package redeploy

import (
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"genstamp.io/genstamp/test/bed"
	"genstamp.io/genstamp/test/fixture/live"
)

func TestRedeployLeavesNoKeyOnAnUnstampedKind(t *testing.T) {
	t.Parallel()
	collector := live.Collectors.Install(t).Object(t, cluster.NewNamespace(t), "a").Deploy("{}")
	bed.Expect(t, collector.Genstamp("redeploy", "--dry-run=server"), 0, "generation 1 -> 2 (server dry run)")
	bed.Expect(t, collector.Genstamp("redeploy", "--id=x"), 0, "redeployed without an ID, generation 1 -> 2")
	bed.Expect(t, collector.Genstamp("redeploy", "--id=x"), 0, "generation 2 -> 3")
	bed.Must(t, collector.UnannotatedAt(3))

	// The webhook leaves this namespace out. The user may not read the installed configuration.
	unseen := live.Collectors.Object(t, "kube-node-lease", "unseen").Deploy("{}")
	user := live.Grant(t, "[{apiGroups: [opentelemetry.io], resources: ['*'], verbs: [get, patch]}]")
	bed.Expect(t, unseen.Genstamp("redeploy", user), 2, "genstamp.io/redeploy would stay")
	bed.Expect(t, unseen.Genstamp("redeploy", "--dry-run=server"), 2, "genstamp.io/redeploy would stay")
	bed.Must(t, unseen.UnannotatedAt(1))
}

func TestRedeployReadsTheInstalledConfiguration(t *testing.T) {
	own := live.Kind{Name: "Copier", Group: "redeploy.bare.example", Status: live.GoodStatus}.Install(t).Object(t, cluster.NewNamespace(t), "a").Deploy("{}")
	const unstamped = "stamp: {overrides: [{match: [copiers.redeploy.bare.example], enabled: false}]}"
	bed.Expect(t, own.Genstamp("redeploy", "--config="+bed.TempFile(t, "config.yaml", unstamped)), 2, "would stay")

	var installed corev1.ConfigMap
	bed.Must(t, cluster.Client.Get(t.Context(), client.ObjectKey{Namespace: bed.Namespace, Name: bed.Release}, &installed))
	install := func(text string) {
		installed.Data["config.yaml"] = text
		bed.Must(t, cluster.Client.Update(t.Context(), &installed))
	}
	defer install(installed.Data["config.yaml"])
	install(unstamped)
	bed.Expect(t, own.Genstamp("redeploy"), 2, "would stay")
	bed.Must(t, own.UnannotatedAt(1))
	bed.Expect(t, own.Genstamp("redeploy", "--config="+bed.TempFile(t, "config.yaml", "{}")), 0, "annotated as")

	install("crds: {level: strict}")
	bed.Expect(t, own.Genstamp("redeploy"), 2, "cannot get the installed configuration", "crds.level")
}

// denyUnknownFields puts a kind behind a webhook that takes only the usual top-level fields.
func denyUnknownFields(t *testing.T, k live.Kind, message func(field string) string) {
	t.Helper()
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		var fields map[string]json.RawMessage
		if json.NewDecoder(r.Body).Decode(&review) != nil || json.Unmarshal(review.Request.Object.Raw, &fields) != nil {
			http.Error(w, "not a review", http.StatusBadRequest)
			return
		}
		review.Response = &admissionv1.AdmissionResponse{UID: review.Request.UID, Allowed: true}
		for field := range fields {
			if !slices.Contains([]string{"apiVersion", "kind", "metadata", "spec", "status"}, field) {
				review.Response.Allowed, review.Response.Result = false, &metav1.Status{Code: http.StatusUnprocessableEntity, Message: message(field)}
			}
		}
		_ = json.NewEncoder(w).Encode(review)
	}))
	t.Cleanup(server.Close)
	bundle, err := json.Marshal(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	bed.Must(t, errors.Join(err, live.Apply(cluster.Client, fmt.Sprintf(`
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: %[1]s}
webhooks:
  - name: %[1]s
    clientConfig: {url: %[2]q, caBundle: %[3]s}
    rules: [{apiGroups: [%[4]s], apiVersions: [v1], resources: [%[5]s], operations: [UPDATE]}]
    sideEffects: None
    admissionReviewVersions: [v1]`, k.Resource(), server.URL, bundle, k.Group, k.Plural()))))
}

func TestRedeployExplainsADeniedBump(t *testing.T) {
	t.Parallel()
	for name, message := range map[string]func(string) string{
		"Naming": func(field string) string { return "." + field + " in body is a forbidden property" },
		"Terse":  func(string) string { return "the object is not valid" },
	} {
		strict := live.Kind{Name: name, Group: "strict.example", Status: live.GoodStatus}.Install(t)
		o := strict.Object(t, cluster.NewNamespace(t), "a").Deploy("{}")
		denyUnknownFields(t, strict, message)
		bed.Eventually(t, func() error { return bed.Same("the exit code", o.Genstamp("redeploy", "--dry-run=server").ExitCode, 2) })
		bed.Expect(t, o.Genstamp("redeploy"), 2, "`generationBump: false` for "+strict.Resource(), message("genstampRedeploy"))
		bed.Must(t, o.AtGeneration(1))
	}
}
