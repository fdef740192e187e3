package certs

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/client-go/rest"
	certutil "k8s.io/client-go/util/cert"
)

// trustHolding returns a trust that sees these certificates' CAs in the validating configuration,
// and no mutating one. Each resource that it patches is sent on the channel.
func trustHolding(t *testing.T, held ...*material) (*trust, <-chan string) {
	t.Helper()
	patched := make(chan string, 100)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { patched <- path.Base(path.Dir(r.URL.Path)) }))
	t.Cleanup(server.Close)
	c, err := connect(Options{
		WebhookConfiguration: "a", Overlap: time.Hour,
		Cluster: func() (*rest.Config, error) { return &rest.Config{Host: server.URL}, nil },
	}, newWatches())
	if err != nil {
		t.Fatal(err)
	}
	validating := &admissionv1.ValidatingWebhookConfiguration{Webhooks: make([]admissionv1.ValidatingWebhook, 1)}
	for _, m := range held {
		encoded, _ := certutil.EncodeCertificates(m.cas...)
		validating.Webhooks[0].ClientConfig.CABundle = slices.Concat(validating.Webhooks[0].ClientConfig.CABundle, encoded)
	}
	tr := newTrust(c)
	tr.validating.last.Store(&lookup[*admissionv1.ValidatingWebhookConfiguration]{object: validating})
	seeMutating(tr, nil)
	return tr, patched
}

func seeMutating(tr *trust, err error) {
	tr.mutating.last.Store(&lookup[*admissionv1.MutatingWebhookConfiguration]{err: err})
}

func TestTheOverlapRunsOnlyWhileAReplicaIsInOrder(t *testing.T) {
	_, theirs := issued(t, regular, nil, start)
	_, mine := issued(t, regular, nil, start)
	_, expired := issued(t, regular, nil, start.Add(-100*day))
	expired.cas = mine.cas
	type state struct {
		current       *material
		sourceInOrder bool
		watchErr      error
	}
	inOrder := state{current: mine, sourceInOrder: true}
	for name, trouble := range map[string]state{
		"not serving yet":        {sourceInOrder: true},
		"expired":                {current: expired, sourceInOrder: true},
		"the source has trouble": {current: mine},
		"a watch is refused":     {current: mine, sourceInOrder: true, watchErr: errors.New("forbidden")},
	} {
		tr, patched := trustHolding(t, theirs, mine)
		for _, step := range []struct {
			after   time.Duration
			state   state
			removes bool
		}{{0, inOrder, false}, {day, trouble, false}, {day + 59*time.Minute, inOrder, false}, {day + 61*time.Minute, inOrder, true}} {
			seeMutating(tr, step.state.watchErr)
			_, err := tr.publish(t.Context(), step.state.current, mine, step.state.sourceInOrder, start.Add(step.after))
			if removes := len(patched) > 0; removes != step.removes || !errors.Is(err, step.state.watchErr) {
				t.Errorf("%s, after %s: removes the other CA: %t (%v)", name, step.after, removes, err)
			}
		}
	}
}

func TestAnUnreadableConfigurationTrustsNothingAndTheOtherIsStillRepaired(t *testing.T) {
	_, mine := issued(t, regular, nil, start)
	forbidden := errors.New("forbidden")

	whole, _ := trustHolding(t, mine)
	for _, watchErr := range []error{nil, forbidden} {
		seeMutating(whole, watchErr)
		if trusted, _ := whole.publish(t.Context(), nil, mine, true, start); trusted != (watchErr == nil) {
			t.Errorf("with the error %v: trusted %t", watchErr, trusted)
		}
	}

	wiped, patched := trustHolding(t)
	seeMutating(wiped, forbidden)
	if _, err := wiped.publish(t.Context(), mine, mine, true, start); !errors.Is(err, forbidden) || len(patched) != 1 || <-patched != validatingResource {
		t.Errorf("the wiped caBundle was not written (%v)", err)
	}
}
