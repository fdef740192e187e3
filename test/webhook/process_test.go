package webhook

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"genstamp.io/genstamp/test/bed"
	f "genstamp.io/genstamp/test/fixture"
)

const emptyReview = `{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": {"uid": "1"}}`

type reply struct {
	status int
	body   string
	closes bool
}

func post(t *testing.T, s *bed.Server, path, body string) reply {
	t.Helper()
	response, err := s.Client.Post("https://"+s.Address+path, "application/json", strings.NewReader(body))
	bed.Must(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	bed.Must(t, err)
	return reply{response.StatusCode, string(text), response.Close}
}

func TestTheProcessOutlivesBadBodies(t *testing.T) {
	s := bed.StartWebhook(t, nil)
	for _, path := range []string{"/stamp", "/validate-crd"} {
		for body, want := range map[string]reply{
			"not JSON":                   {status: http.StatusBadRequest, body: "not an admission.k8s.io/v1 AdmissionReview"},
			strings.Repeat(" ", 7<<20+1): {status: http.StatusRequestEntityTooLarge, body: "limit of 7 MiB"},
			emptyReview:                  {status: http.StatusOK, body: `"allowed":true`},
		} {
			if got := post(t, s, path, body); got.status != want.status || !strings.Contains(got.body, want.body) {
				t.Errorf("%s with %.20q: got %+v, want %+v", path, body, got, want)
			}
		}
	}
	_, err := s.Get("/readyz")
	bed.Must(t, err)
}

func TestWithNoConfigurationItDeniesAndStampsAllThatIsSent(t *testing.T) {
	s := bed.StartWebhook(t, nil)
	review := func(operation, resource string, object, old *unstructured.Unstructured) string {
		plural, group, _ := strings.Cut(resource, ".")
		request := admissionv1.AdmissionRequest{
			UID: "1", Operation: admissionv1.Operation(operation), Resource: metav1.GroupVersionResource{Group: group, Resource: plural},
			Object: runtime.RawExtension{Object: object},
		}
		if old != nil {
			request.OldObject.Object = old
		}
		text, err := json.Marshal(admissionv1.AdmissionReview{
			TypeMeta: metav1.TypeMeta{APIVersion: "admission.k8s.io/v1", Kind: "AdmissionReview"}, Request: &request,
		})
		bed.Must(t, err)
		return string(text)
	}
	const vendors f.Kind = "brokers.vendor.example"
	denial := post(t, s, "/validate-crd", review("CREATE", "customresourcedefinitions.apiextensions.k8s.io", vendors.CRD(f.Missing), nil))
	if !strings.Contains(denial.body, `"allowed":false`) || !strings.Contains(denial.body, "[missing]") {
		t.Errorf("a bad CRD got %+v", denial)
	}
	var answer admissionv1.AdmissionReview
	change := review("UPDATE", string(vendors), vendors.Object("a", 2), vendors.Object("a", 1))
	bed.Must(t, json.Unmarshal([]byte(post(t, s, "/stamp", change).body), &answer))
	if !strings.Contains(string(answer.Response.Patch), "correlation-id") {
		t.Errorf("a change of spec got the patch %s", answer.Response.Patch)
	}
}

func TestABadSettingStopsStartUp(t *testing.T) {
	bed.Must(t, bed.Build())
	config := filepath.Join(t.TempDir(), "config.yaml")
	bed.Must(t, os.WriteFile(config, []byte("crds:\n  level: strict\n"), 0o600))
	for flags, want := range map[string]string{
		"--config=" + config:        `line 2: crds.level: expected deny, warn or off, found "strict"`,
		"--cert-dir=" + t.TempDir(): "tls.crt: no such file",
		"--webhook-configuration=a --ca-overlap=9s --ca-propagation-delay=1s": "must be at least 10s",
		"--webhook-configuration=a --ca-propagation-delay=31m":                "twice the propagation delay (31m0s)",
		"--cert-mode=vault":           `unknown certificate mode "vault"`,
		"--port=0":                    "--port must be from 1 to 65535",
		"config.yaml":                 `unexpected argument "config.yaml"`,
		"--config-env=GENSTAMP_UNSET": "GENSTAMP_UNSET is not set",
	} {
		if result := bed.Run(exec.Command(bed.Binary("webhook"), strings.Fields(flags)...)); result.ExitCode != 1 || !strings.Contains(result.Stderr, want) {
			t.Errorf("want %q: %+v", want, result)
		}
	}
}

func TestFilesAreReloadedAndExpiryEndsReadiness(t *testing.T) {
	t.Parallel()
	s := bed.StartWebhook(t, nil)
	replace := func(notAfter time.Time) {
		bed.Must(t, bed.WriteFiles(s.Dir, bed.Certificate(t, notAfter)))
		bed.Eventually(t, func() error {
			metrics, _ := s.Get("/metrics")
			return bed.Unless(bed.SumMetric(metrics, "genstamp_certificate_expiry_timestamp_seconds") == float64(notAfter.Unix()), "the expiry is the old one")
		})
	}

	replace(time.Now().Add(6 * time.Second))
	bed.Eventually(t, func() error {
		_, err := s.Get("/readyz")
		return bed.Unless(strings.Contains(fmt.Sprint(err), "the certificate expired"), "still ready")
	})

	replace(time.Now().Add(time.Hour))
	ca, err := os.ReadFile(filepath.Join(s.Dir, "ca.crt"))
	bed.Must(t, err)
	bed.Must(t, os.WriteFile(filepath.Join(s.Dir, "tls.key"), []byte("half written"), 0o600))
	bed.Eventually(t, func() error {
		log, _ := os.ReadFile(filepath.Join(s.Dir, "log"))
		return bed.Unless(strings.Contains(string(log), "failed to find any PEM data in key input"), "the bad key was not reported")
	})
	_, err = bed.Handshake(s.Address, ca)
	bed.Must(t, err)
	_, err = s.Get("/readyz")
	bed.Must(t, err)
}
