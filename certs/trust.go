package certs

import (
	"context"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	certutil "k8s.io/client-go/util/cert"
)

const (
	validatingResource = "validatingwebhookconfigurations"
	mutatingResource   = "mutatingwebhookconfigurations"
)

// trust keeps caBundle in genstamp's two webhook configurations. The chart never sets that field,
// so Helm has nothing to conflict with or to reset.
type trust struct {
	*cluster
	validating *watched[*admissionv1.ValidatingWebhookConfiguration]
	mutating   *watched[*admissionv1.MutatingWebhookConfiguration]
	bundles    map[[2]string]*bundle // by resource and webhook name
}

func newTrust(c *cluster) *trust {
	client := c.admission.RESTClient()
	return &trust{
		cluster:    c,
		validating: watch(c.watches, client, validatingResource, "", c.WebhookConfiguration, &admissionv1.ValidatingWebhookConfiguration{}),
		mutating:   watch(c.watches, client, mutatingResource, "", c.WebhookConfiguration, &admissionv1.MutatingWebhookConfiguration{}),
		bundles:    map[[2]string]*bundle{},
	}
}

// configuration holds the caBundles of a validating or a mutating configuration. Its JSON is the patch that sets them.
type configuration struct {
	resource string
	Metadata struct {
		ResourceVersion string `json:"resourceVersion"`
	} `json:"metadata"`
	Webhooks []webhook `json:"webhooks"`
}

type webhook struct {
	Name         string `json:"name"`
	ClientConfig struct {
		CABundle []byte `json:"caBundle"`
	} `json:"clientConfig"`
}

func (c *configuration) add(resourceVersion, name string, caBundle []byte) {
	w := webhook{Name: name}
	w.ClientConfig.CABundle = caBundle
	c.Metadata.ResourceVersion, c.Webhooks = resourceVersion, append(c.Webhooks, w)
}

// stored gives a mutating configuration the shape of a validating one.
func (t *trust) stored(resource string) (*admissionv1.ValidatingWebhookConfiguration, error) {
	if resource == validatingResource {
		return t.validating.get()
	}
	mutating, err := t.mutating.get()
	if mutating == nil {
		return nil, err
	}
	shared := &admissionv1.ValidatingWebhookConfiguration{ObjectMeta: mutating.ObjectMeta}
	for _, w := range mutating.Webhooks {
		shared.Webhooks = append(shared.Webhooks, admissionv1.ValidatingWebhook{
			Name: w.Name, ClientConfig: w.ClientConfig, Rules: w.Rules, FailurePolicy: w.FailurePolicy,
		})
	}
	return shared, nil
}

// configurations returns the validating and the mutating configuration. One that was deleted in an
// emergency comes back with no webhooks, so nothing waits for its caBundle and the pods stay ready.
// One that cannot be read also comes back with no webhooks, and with an error.
func (t *trust) configurations() (both []configuration, err error) {
	for _, resource := range []string{validatingResource, mutatingResource} {
		c := configuration{resource: resource}
		stored, readErr := t.stored(resource)
		if stored != nil {
			for _, w := range stored.Webhooks {
				c.add(stored.ResourceVersion, w.Name, w.ClientConfig.CABundle)
			}
		}
		both, err = append(both, c), errors.Join(err, readErr)
	}
	return both, err
}

// publish puts the CAs of the current and the next certificate in caBundle. It reports whether the
// next one's have been there long enough for every API server to know them. current may be nil.
//
// A replica removes a CA only after it has been healthy for the whole overlap. An unhealthy one may
// have missed a change, or be the new pod of a stuck rollout, and the others may still need that CA.
func (t *trust) publish(ctx context.Context, current, next *material, sourceHealthy bool, now time.Time) (trusted bool, err error) {
	neededCAs := next.cas
	if current != nil {
		neededCAs = slices.Concat(current.cas, neededCAs)
	}
	configurations, err := t.configurations()
	if serving := current != nil && !current.expired(now); !serving || !sourceHealthy || err != nil {
		for _, b := range t.bundles {
			b.restartOverlap()
		}
	}
	trusted = err == nil
	for _, c := range configurations {
		err = errors.Join(err, t.update(ctx, c, neededCAs, now))
		for _, w := range c.Webhooks {
			trusted = trusted && t.bundle(c, w).hasHeld(next.cas, t.PropagationDelay, now)
		}
	}
	return trusted, err
}

func (t *trust) bundle(c configuration, w webhook) *bundle {
	key := [2]string{c.resource, w.Name}
	if t.bundles[key] == nil {
		t.bundles[key] = &bundle{}
	}
	return t.bundles[key]
}

func (t *trust) update(ctx context.Context, c configuration, neededCAs []*x509.Certificate, now time.Time) error {
	var patch configuration
	for _, w := range c.Webhooks {
		if cas, differs := t.bundle(c, w).observe(w.ClientConfig.CABundle, neededCAs, t.Overlap, now); differs {
			encoded, err := certutil.EncodeCertificates(cas...)
			if err != nil {
				return err
			}
			patch.add(c.Metadata.ResourceVersion, w.Name, encoded)
		}
	}
	if len(patch.Webhooks) == 0 {
		return nil
	}
	body, err := json.Marshal(patch)
	if err != nil {
		return err
	}
	err = t.admission.RESTClient().Patch(types.StrategicMergePatchType).Resource(c.resource).Name(t.WebhookConfiguration).
		Param("fieldManager", fieldManager).Body(body).Do(ctx).Error()
	if err != nil && !apierrors.IsConflict(err) { // After a conflict the watch brings the newer state.
		return fmt.Errorf("writing caBundle to %s %s: %w", c.resource, t.WebhookConfiguration, err)
	}
	return nil
}
