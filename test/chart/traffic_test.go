package chart

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"genstamp.io/genstamp/test/bed"
	f "genstamp.io/genstamp/test/fixture"
)

const (
	widgets f.Kind = "widgets.example.com"
	edited  f.Kind = "edits.example.com"
	refused f.Kind = "refusals.example.com"
)

// installed returns a bed with the chart and widgets.
func installed(t *testing.T, values string) *bed.Bed {
	b := bed.New(t, bed.Options{})
	bed.Must(t, b.Install(values))
	bed.Must(t, widgets.InstallOwn(b, f.Good))
	return b
}

var writes atomic.Int64

var errMissed = errors.New("the write passed without the webhook")

func writeStamped(b *bed.Bed, name string) error {
	id := fmt.Sprint("run-", writes.Add(1))
	reply := f.Write{Method: f.Apply}.Send(b, f.Annotated(widgets.Object(name, 1), f.DeploymentIDKey, id))
	if reply.Err == nil && f.ID(reply.Unstructured) != id {
		return fmt.Errorf("%s at %s: %w", id, time.Now().Format(time.StampMicro), errMissed)
	}
	return reply.Err
}

func writeGoodCRD(b *bed.Bed) error {
	return f.Write{Method: f.Apply}.Send(b, edited.CRD(f.Version{Status: f.Good.Status, Description: fmt.Sprint(writes.Add(1))})).Err
}

func writeBadCRD(b *bed.Bed) error {
	err := f.Write{Method: f.Create, DryRun: true}.Send(b, refused.CRD(f.Missing)).Err
	if !apierrors.IsForbidden(err) || !strings.Contains(err.Error(), "[missing]") {
		return fmt.Errorf("a bad CRD was not denied: %w", cmp.Or(err, errMissed))
	}
	return nil
}

// caBundles returns the caBundle of the validating and of the mutating webhook.
func caBundles(b *bed.Bed) ([][]byte, error) {
	var validating admissionv1.ValidatingWebhookConfiguration
	var mutating admissionv1.MutatingWebhookConfiguration
	key := client.ObjectKey{Name: bed.Release}
	if err := errors.Join(b.Client.Get(context.Background(), key, &validating), b.Client.Get(context.Background(), key, &mutating)); err != nil {
		return nil, err
	}
	return [][]byte{validating.Webhooks[0].ClientConfig.CABundle, mutating.Webhooks[0].ClientConfig.CABundle}, nil
}

// served is a certificate's serial number and its CA's key.
type served struct{ serial, ca string }

// handshakes verifies each ready pod against both caBundles. The API server keeps its connections
// open, so its writes alone would not show a certificate that a new connection refuses.
func handshakes(b *bed.Bed) (map[served]bool, error) {
	began := time.Now()
	certificates, err := handshakeOnce(b)
	if err != nil && time.Since(began) > bed.PropagationDelay {
		return handshakeOnce(b) // A pod may rightly have moved on from the bundles that were read.
	}
	return certificates, err
}

func handshakeOnce(b *bed.Bed) (certificates map[served]bool, err error) {
	ready := slices.DeleteFunc(b.Node.Pods("webhook"), func(p *bed.Pod) bool { return !p.Ready() })
	bundles, err := caBundles(b)
	certificates = map[served]bool{}
	for _, pod := range ready {
		for _, bundle := range bundles {
			leaf, failure := bed.Handshake(pod.Address("https"), bundle)
			if failure == nil {
				certificates[served{leaf.SerialNumber.String(), string(leaf.AuthorityKeyId)}] = true
			} else if pod.Ready() {
				err = errors.Join(err, fmt.Errorf("%s: %w", pod.Name, failure))
			}
		}
	}
	return certificates, err
}

// agreed waits until all pods serve one certificate that wanted accepts.
func agreed(t *testing.T, b *bed.Bed, wanted func(served) bool) (certificate served) {
	t.Helper()
	bed.Eventually(t, func() error {
		certificates, err := handshakes(b)
		for certificate = range certificates {
			if err == nil && len(certificates) == 1 && wanted(certificate) {
				return nil
			}
		}
		return fmt.Errorf("the pods serve %q (%w)", fmt.Sprint(certificates), err)
	})
	return certificate
}

func anyCertificate(served) bool { return true }

// underTraffic runs act amid continuous writes, and returns those that failed.
func underTraffic(t *testing.T, b *bed.Bed, act func()) (failures []error) {
	const maxRounds = 10_000
	ctx, stop := context.WithTimeout(t.Context(), 5*time.Minute)
	var mu sync.Mutex
	var workers sync.WaitGroup
	var total atomic.Int64
	repeat := func(pause time.Duration, write func() error) {
		workers.Go(func() {
			for round := 0; round < maxRounds; round++ {
				total.Add(1)
				if err := write(); err != nil {
					mu.Lock()
					failures = append(failures, err)
					mu.Unlock()
				}
				if time.Sleep(pause); ctx.Err() != nil {
					return
				}
			}
		})
	}
	for _, name := range []string{"a", "b", "c"} {
		repeat(50*time.Millisecond, func() error { return writeStamped(b, name) })
	}
	repeat(200*time.Millisecond, func() error { return writeGoodCRD(b) })
	repeat(100*time.Millisecond, func() error { return writeBadCRD(b) })
	repeat(200*time.Millisecond, func() error { _, err := handshakes(b); return err })

	func() {
		defer workers.Wait()
		defer stop()
		act()
		time.Sleep(500 * time.Millisecond) // The writes outlast the act.
	}()
	t.Logf("%d of %d writes and handshakes failed", len(failures), total.Load())
	return failures
}

// unnoticed runs act amid continuous writes, none of which may fail or miss its stamp.
func unnoticed(t *testing.T, b *bed.Bed, name string, act func(*testing.T)) {
	passed := t.Run(name, func(t *testing.T) {
		if failures := underTraffic(t, b, func() { act(t) }); len(failures) > 0 {
			t.Error(errors.Join(failures[:min(len(failures), 5)]...))
		}
	})
	if !passed {
		t.FailNow()
	}
}

func awaitHealthy(t *testing.T, b *bed.Bed) {
	t.Helper()
	bed.Eventually(t, func() error {
		_, err := handshakes(b)
		return errors.Join(err, writeStamped(b, "health"), writeBadCRD(b))
	})
}

func kubectl(t *testing.T, b *bed.Bed, args ...string) string {
	t.Helper()
	result := b.Kubectl("", append(args, "--namespace", bed.Namespace)...)
	bed.Must(t, result.Err())
	return result.Stdout
}
