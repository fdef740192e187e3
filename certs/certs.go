// Package certs provides the webhook's serving certificate, from files, from a CA of its own or
// from cert-manager, and keeps the webhook configurations' caBundle in step with it.
//
// Every mode follows one rule: a certificate is served only once the API server trusts its CA.
package certs

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"go.uber.org/zap"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/client-go/rest"
)

// Mode says where the certificate comes from.
type Mode string

// The modes.
const (
	Files       Mode = "files"
	SelfManaged Mode = "self-managed"
	CertManager Mode = "cert-manager"
)

// Options configure a Provider.
type Options struct {
	Mode Mode
	Dir  string // Files: holds tls.crt and tls.key, and may hold ca.crt

	// Cluster is called only if the cluster is needed: in the managed modes, or to keep caBundle.
	Cluster   func() (*rest.Config, error)
	Namespace string
	Service   string // the certificate is for this Service, which also owns whatever is created
	Secret    string
	// WebhookConfiguration names the validating and the mutating configuration whose caBundle is
	// kept. Empty keeps none.
	WebhookConfiguration string
	// Changed, if set, is called after each change of an object that is watched. It must not block.
	Changed func()

	Validity   time.Duration // of the certificate; it is renewed with a third left
	CAValidity time.Duration // likewise, of a CA that genstamp sets up
	// PropagationDelay is how long a CA stands in caBundle before its certificate is served.
	PropagationDelay time.Duration
	// Overlap is how long a CA that this replica does not need stays in caBundle.
	Overlap time.Duration

	// CertManager: the issuer to use. Without a name, a CA Issuer is set up.
	IssuerName, IssuerKind, IssuerGroup string
}

// source yields the certificate that should be served next.
type source interface {
	// latest may write to the cluster to bring a certificate about. It can return both a
	// certificate and an error, when the one it has is fine but its renewal is in trouble.
	latest(ctx context.Context, now time.Time) (*material, error)
}

// Provider holds the certificate in use.
type Provider struct {
	source  source
	trust   *trust // nil if no caBundle is kept
	watches *watches
	log     *zap.Logger

	serving atomic.Pointer[material]
	offered atomic.Pointer[material]
	problem atomic.Pointer[error]
}

// New checks the options. In Files mode it also reads the files, so that a wrong path stops start-up.
func New(o Options, log *zap.Logger) (*Provider, error) {
	if err := o.validate(); err != nil {
		return nil, err
	}
	p := &Provider{log: log, watches: newWatches()}
	p.watches.observer = o.Changed
	if o.Mode == Files {
		p.source = &files{dir: o.Dir}
		first, err := p.source.latest(context.Background(), time.Now())
		if err != nil {
			return nil, err
		}
		if o.WebhookConfiguration == "" {
			p.offered.Store(first)
			p.serving.Store(first)
			return p, nil
		}
	}

	c, err := connect(o, p.watches)
	if err != nil {
		return nil, err
	}
	if o.WebhookConfiguration != "" {
		p.trust = newTrust(c)
	}
	switch o.Mode {
	case SelfManaged:
		p.source = newSelfManaged(c)
	case CertManager:
		p.source, err = newCertManager(c)
	}
	return p, err
}

func (o Options) validate() error {
	switch {
	case o.WebhookConfiguration != "" && o.Overlap < max(2*o.PropagationDelay, minOverlap):
		// Replicas would remove each other's CA before it could be served, or while it still is.
		return fmt.Errorf("the CA overlap (%s) must be at least %s, and twice the propagation delay (%s)", o.Overlap, minOverlap, o.PropagationDelay)
	case o.Mode == Files:
		return nil
	case o.Mode != SelfManaged && o.Mode != CertManager:
		return fmt.Errorf("unknown certificate mode %q; the modes are %s, %s and %s", o.Mode, Files, SelfManaged, CertManager)
	case o.Namespace == "" || o.Service == "" || o.Secret == "":
		return fmt.Errorf("certificate mode %s needs a namespace, a Service and a Secret", o.Mode)
	case o.Validity <= 0 || o.CAValidity < 2*o.Validity:
		return fmt.Errorf("the CA's validity (%s) must be at least twice the certificate's (%s), and both above zero", o.CAValidity, o.Validity)
	default:
		return nil
	}
}

// Run keeps the certificate and caBundle right until ctx ends.
func (p *Provider) Run(ctx context.Context) {
	const (
		interval   = 500 * time.Millisecond // A round reads only caches and files unless something is wrong.
		maxBackoff = 5 * time.Second
	)
	p.watches.start(ctx)
	for wait := interval; ; {
		err := p.reconcile(ctx)
		p.report(err)
		if wait = min(2*wait, maxBackoff); err == nil {
			wait = interval
		}
		select {
		case <-ctx.Done():
			return
		case <-p.watches.changed:
		case <-time.After(wait):
		}
	}
}

func (p *Provider) reconcile(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	next, sourceErr := p.source.latest(ctx, time.Now())
	if next != nil && !next.equal(p.offered.Load()) {
		sourceErr = errors.Join(sourceErr, p.offer(next))
	}
	next, current := p.offered.Load(), p.serving.Load()
	if next == nil {
		return sourceErr
	}

	trusted, trustErr := true, error(nil)
	if p.trust != nil {
		trusted, trustErr = p.trust.publish(ctx, current, next, sourceErr == nil, time.Now())
	}
	if !next.equal(current) && replaces(next, current, trusted, time.Now()) {
		p.serving.Store(next)
		p.log.Info("serving a new certificate", zap.Stringer("serial", next.leaf().SerialNumber), zap.Time("notAfter", next.leaf().NotAfter))
	}
	return errors.Join(sourceErr, trustErr)
}

// offer makes m the next to be served, unless the API server would refuse it. That is known only
// where caBundle is kept.
func (p *Provider) offer(m *material) error {
	if p.trust != nil {
		if err := m.verify(p.trust.dnsName(), time.Now()); err != nil {
			return fmt.Errorf("the API server would refuse the certificate: %w", err)
		}
	}
	p.offered.Store(m)
	return nil
}

// replaces never gives up a certificate that works for one that may not.
func replaces(next, current *material, nextTrusted bool, now time.Time) bool {
	if current == nil {
		return nextTrusted
	}
	return !next.expired(now) && (nextTrusted || next.hasSameCAs(current))
}

// report logs a problem when it appears or changes, and again when it is gone.
func (p *Provider) report(err error) {
	previous := p.problem.Swap(&err)
	had := previous != nil && *previous != nil && !errors.Is(*previous, errNotSynced)
	switch {
	case err == nil && had:
		p.log.Info("the certificate is in order")
	case err != nil && !errors.Is(err, errNotSynced) && (!had || (*previous).Error() != err.Error()):
		p.log.Warn("the certificate needs attention", zap.Error(err))
	}
}

// GetCertificate is for tls.Config.
func (p *Provider) GetCertificate(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	m := p.serving.Load()
	if m == nil {
		m = p.offered.Load() // A restarted container can get calls before it is ready.
	}
	if m == nil {
		return nil, p.Ready()
	}
	return &m.certificate, nil
}

// Ready says why calls would fail their TLS handshake, or returns nil. Once a certificate is in
// use it no longer depends on the API server.
func (p *Provider) Ready() error {
	m, problem := p.serving.Load(), p.problem.Load()
	switch {
	case m != nil && m.expired(time.Now()):
		return fmt.Errorf("the certificate expired at %s", m.leaf().NotAfter.UTC().Format(time.RFC3339))
	case m != nil:
		return nil
	case problem != nil && *problem != nil:
		return fmt.Errorf("no certificate yet: %w", *problem)
	default:
		return errors.New("no certificate yet: waiting for the API server to trust its CA")
	}
}

// Configuration returns the validating or the mutating configuration whose caBundle is kept, by the plural of its
// resource, or nil if there is none. It has the metadata, and each webhook's name, client, rules and failure policy,
// and must not be changed. The error says why it cannot be read.
func (p *Provider) Configuration(resource string) (*admissionv1.ValidatingWebhookConfiguration, error) {
	if p.trust == nil {
		return nil, nil
	}
	return p.trust.stored(resource)
}

// NotAfter returns when the certificate in use expires, or false if there is none.
func (p *Provider) NotAfter() (time.Time, bool) {
	if m := p.serving.Load(); m != nil {
		return m.leaf().NotAfter, true
	}
	return time.Time{}, false
}
