package chart

import (
	"bytes"
	"errors"
	"fmt"
	"testing"
	"time"

	"genstamp.io/genstamp/test/bed"
)

func awaitOneCA(t *testing.T, b *bed.Bed) {
	t.Helper()
	bed.Eventually(t, func() error {
		bundles, err := caBundles(b)
		for _, bundle := range bundles {
			if n := bytes.Count(bundle, []byte("BEGIN CERTIFICATE")); n != 1 {
				return fmt.Errorf("caBundle holds %d CAs", n)
			}
		}
		return err
	})
}

func TestSelfManagedRotation(t *testing.T) {
	t.Parallel()
	// The leaf is renewed after 12 and 24 seconds, and the CA after 30.
	b := installed(t, "certs: {validity: 18s, caValidity: 45s, overlap: 10s}")
	first := agreed(t, b, anyCertificate)
	awaitOneCA(t, b) // The replicas started together.

	unnoticed(t, b, "a leaf renewal", func(t *testing.T) {
		if renewed := agreed(t, b, func(s served) bool { return s.serial != first.serial }); renewed.ca != first.ca {
			t.Error("the CA changed with the leaf")
		}
	})
	unnoticed(t, b, "a CA replacement", func(t *testing.T) {
		agreed(t, b, func(s served) bool { return s.ca != first.ca })
		awaitOneCA(t, b)
	})
	for _, pod := range b.Node.Pods("webhook") {
		metrics, err := pod.Get("metrics", "/metrics")
		if bed.Must(t, err); bed.SumMetric(metrics, "genstamp_review_duration_seconds_count") == 0 {
			t.Errorf("%s took none of the writes", pod.Name)
		}
	}
}

func TestRestartsAndHealing(t *testing.T) {
	t.Parallel()
	b := installed(t, "certs: {overlap: 10s}")
	first := agreed(t, b, anyCertificate)

	unnoticed(t, b, "a rolling restart", func(t *testing.T) {
		before := b.Node.Pods("webhook")
		kubectl(t, b, "rollout", "restart", "deployment", bed.Release)
		bed.Must(t, b.AwaitRollout())
		if len(before) != 2 || before[0].PID() != 0 || before[1].PID() != 0 || agreed(t, b, anyCertificate) != first {
			t.Error("want two new processes that serve the same certificate")
		}
	})

	t.Run("the API server restarts", func(t *testing.T) {
		underTraffic(t, b, func() {
			bed.Must(t, b.RestartAPIServer(10*time.Second)) // Long enough for retries to drift apart, if they back off.
			awaitHealthy(t, b)
		})
	})
	// The rest also shows that the watches came back.
	unnoticed(t, b, "the Secret is deleted", func(t *testing.T) {
		kubectl(t, b, "delete", "secret", "genstamp-tls")
		agreed(t, b, func(s served) bool { return s.ca != first.ca })
		awaitOneCA(t, b)
	})
	unnoticed(t, b, "the Secret is garbled", func(t *testing.T) {
		before := agreed(t, b, anyCertificate)
		kubectl(t, b, "patch", "secret", "genstamp-tls", "--patch", `{"stringData": {"tls.key": "garbled"}}`)
		agreed(t, b, func(s served) bool { return s.serial != before.serial && s.ca == before.ca })
	})
	t.Run("caBundle is wiped", func(t *testing.T) {
		underTraffic(t, b, func() {
			for _, kind := range []string{"validatingwebhookconfiguration", "mutatingwebhookconfiguration"} {
				kubectl(t, b, "patch", kind, bed.Release, "--type=json", "--patch", `[{"op": "remove", "path": "/webhooks/0/clientConfig/caBundle"}]`)
			}
			awaitHealthy(t, b)
		})
	})
	t.Run("emergency removal and return", func(t *testing.T) {
		kubectl(t, b, "delete", "validatingwebhookconfiguration,mutatingwebhookconfiguration", bed.Release)
		bed.Eventually(t, func() error {
			if writeBadCRD(b) == nil {
				return errors.New("a bad CRD is still denied")
			}
			return nil
		})
		bed.Must(t, b.Install("certs: {overlap: 10s}"))
		awaitHealthy(t, b)
	})
}
