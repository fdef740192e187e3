package handlers

import (
	"strconv"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"genstamp.io/genstamp/internal/core/crdpolicy"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/text/safetext"
	"genstamp.io/genstamp/pkg/config"
)

// Label values. Only an owner's kind comes from a request, and those are capped.
const (
	validateWebhook = "validate-crd"
	stampWebhook    = "stamp"

	noRule         = "none"
	allowedOutcome = "allowed"
	existsOutcome  = "already-exists"

	mostOwnerKinds = 50
)

type errorReason string

const (
	reasonBadRequest errorReason = "bad-request"
	reasonTooLarge   errorReason = "too-large"
	reasonTimeout    errorReason = "timeout"
	reasonOverloaded errorReason = "overloaded"
	reasonInternal   errorReason = "internal"
)

func dryRunLabel(dryRun bool) string { return strconv.FormatBool(dryRun) }

type metrics struct {
	decisions, stamps, exemptions, errors *prometheus.CounterVec
	withheld, yields, copiedIDs           *prometheus.CounterVec
	duration                              *prometheus.HistogramVec

	mu         sync.Mutex
	ownerKinds map[stamp.Owner]bool // those that copiedIDs has a series for
}

func newMetrics(registry prometheus.Registerer, overrides []config.CRDOverride) *metrics {
	factory := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return factory.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	m := &metrics{
		decisions:  counter("genstamp_crd_decisions_total", "CRD reviews, once for each rule broken and its outcome.", "rule", "outcome", "dry_run"),
		stamps:     counter("genstamp_stamps_total", "Writes that were patched, by cause.", "cause", "dry_run"),
		exemptions: counter("genstamp_exemptions_total", "CRD reviews in which an exemption made a difference.", "source", "dry_run"),
		errors:     counter("genstamp_errors_total", "Reviews that got no decision or no stamp, by reason.", "webhook", "reason"),
		withheld:   counter("genstamp_bumps_withheld_total", "Redeployments whose generation was not raised, as another webhook might have denied that.", "dry_run"),
		yields:     counter("genstamp_yields_total", "Writes left as they were sent, as a client keeps undoing the patch.", "fight"),
		copiedIDs:  counter("genstamp_copied_ids_total", "Writes in which an owner put a new correlation ID into a pod template.", "owner_group", "owner_kind"),
		ownerKinds: map[stamp.Owner]bool{},
		duration: factory.NewHistogramVec(prometheus.HistogramOpts{
			Name: "genstamp_review_duration_seconds", Help: "Time to read and answer a review.",
			Buckets: prometheus.ExponentialBuckets(0.0001, 3, 11),
		}, []string{"webhook", "dry_run"}),
	}
	m.startAtZero()

	for i, override := range overrides {
		if end, ends := override.End(); ends {
			factory.NewGaugeFunc(prometheus.GaugeOpts{
				Name: "genstamp_exemption_remaining_seconds", Help: "Time until an entry of crds.overrides expires; negative after.",
				ConstLabels: prometheus.Labels{"override": strconv.Itoa(i), "match": override.Match[0]},
			}, func() float64 { return time.Until(end).Seconds() })
		}
	}
	return m
}

// startAtZero creates each series, because increase() misses the event that creates one.
func (m *metrics) startAtZero() {
	for _, dryRun := range []string{dryRunLabel(false), dryRunLabel(true)} {
		m.decisions.WithLabelValues(noRule, allowedOutcome, dryRun)
		m.decisions.WithLabelValues(noRule, existsOutcome, dryRun)
		m.withheld.WithLabelValues(dryRun)
		for _, rule := range crdpolicy.IDs() {
			for _, outcome := range []crdpolicy.Outcome{crdpolicy.Denied, crdpolicy.Warned, crdpolicy.Ratcheted, crdpolicy.Exempted} {
				m.decisions.WithLabelValues(rule, string(outcome), dryRun)
			}
		}
		for _, cause := range stamp.Causes {
			m.stamps.WithLabelValues(string(cause), dryRun)
		}
		for _, source := range []crdpolicy.Source{crdpolicy.ByOverride, crdpolicy.ByUser, crdpolicy.ByAnnotation} {
			m.exemptions.WithLabelValues(string(source), dryRun)
		}
	}
	for _, reason := range []errorReason{reasonBadRequest, reasonTooLarge, reasonTimeout, reasonOverloaded, reasonInternal} {
		m.errors.WithLabelValues(validateWebhook, string(reason))
		m.errors.WithLabelValues(stampWebhook, string(reason))
	}
	m.errors.WithLabelValues(stampWebhook, string(stamp.AnnotationsFull))
	m.errors.WithLabelValues(stampWebhook, string(stamp.ObjectFull))
	m.yields.WithLabelValues(string(stamp.Rewrite))
	m.yields.WithLabelValues(string(stamp.Recreate))
	m.copiedIDs.WithLabelValues(otherOwners.Group, otherOwners.Kind)
}

// otherOwners stands for the kinds that come after the first mostOwnerKinds.
var otherOwners = stamp.Owner{Kind: "other"}

func (m *metrics) countCopiedID(owner stamp.Owner) {
	owner = stamp.Owner{Group: safetext.Clip(owner.Group, 253), Kind: safetext.Clip(owner.Kind, 63)}
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.ownerKinds[owner] && len(m.ownerKinds) >= mostOwnerKinds {
		owner = otherOwners
	}
	m.ownerKinds[owner] = true
	m.copiedIDs.WithLabelValues(owner.Group, owner.Kind).Inc()
}
