// Package handlers serves genstamp's two admission webhooks: an AdmissionReview in, a decision out.
// No decision calls the API server.
package handlers

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"
	"k8s.io/utils/clock"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"genstamp.io/genstamp/internal/core/crdpolicy"
	"genstamp.io/genstamp/internal/text/safetext"
	"genstamp.io/genstamp/pkg/config"
)

// Handlers are the webhooks. They share one memory budget and one set of metrics.
type Handlers struct {
	ValidateCRD http.Handler
	Stamp       http.Handler
}

// The routes of the webhooks, as the chart registers them with the API server.
const (
	ValidateCRDPath = "/validate-crd"
	StampPath       = "/stamp"
)

// Register mounts both webhooks on a controller-runtime server, such as a manager's GetWebhookServer().
func Register(server webhook.Server, h Handlers) {
	server.Register(ValidateCRDPath, h.ValidateCRD)
	server.Register(StampPath, h.Stamp)
}

// Cluster is what the webhooks know of their cluster. Its methods must answer from memory.
type Cluster interface {
	// HasCRD reports whether a CRD of this name is installed.
	HasCRD(name string) bool
	// StrictWebhook names another webhook that may deny an update of this kind for holding an
	// unknown field. It returns "" if there is none.
	StrictWebhook(group, resource, kind string) string
}

type noCluster struct{}

func (noCluster) HasCRD(string) bool                  { return false }
func (noCluster) StrictWebhook(_, _, _ string) string { return "" }

// New returns the webhooks for a configuration, and registers their metrics. They know nothing of
// the cluster, so they never withhold a generation bump, and deny every failing CRD with 403.
func New(cfg *config.Config, log *zap.Logger, registry prometheus.Registerer) Handlers {
	return NewInCluster(cfg, log, registry, noCluster{})
}

// NewInCluster is New for webhooks that know their cluster.
func NewInCluster(cfg *config.Config, log *zap.Logger, registry prometheus.Registerer, cluster Cluster) Handlers {
	metrics := newMetrics(registry, cfg.CRDs.Overrides)
	bodies := newBodyReader(defaultTimeouts)
	validator := &validator{config: cfg, cluster: cluster, log: log, metrics: metrics}
	stamper := &stamper{
		config: cfg, requestKeys: cfg.Stamp.RequestKeys(), cluster: cluster,
		fights: newFights(clock.RealClock{}), kinds: lru.New(2000), log: log, metrics: metrics,
	}
	return Handlers{
		ValidateCRD: &endpoint{name: validateWebhook, answer: validator.answer, bodies: bodies, log: log, metrics: metrics},
		Stamp:       &endpoint{name: stampWebhook, answer: stamper.answer, bodies: bodies, log: log, metrics: metrics},
	}
}

// endpoint is the HTTP side of one webhook.
type endpoint struct {
	name string
	// answer must keep nothing that aliases body.
	answer  func(body []byte) (response, error)
	bodies  *bodyReader
	log     *zap.Logger
	metrics *metrics
}

func (e *endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	start := time.Now()
	answer, err := e.review(w, r)
	if err != nil {
		e.fail(w, r, err)
		return
	}
	if err := answer.writeTo(w); err != nil {
		e.log.Warn("could not send the answer", zap.String("webhook", e.name), zap.Error(err))
	}
	e.metrics.duration.WithLabelValues(e.name, dryRunLabel(answer.dryRun)).Observe(time.Since(start).Seconds())
}

func (e *endpoint) review(w http.ResponseWriter, r *http.Request) (answer response, err error) {
	defer recoverInto(&err)
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		return response{}, &failure{http.StatusMethodNotAllowed, reasonBadRequest, errors.New("an AdmissionReview must be sent with POST")}
	}
	body, release, err := e.bodies.read(w, r)
	if err != nil {
		return response{}, err
	}
	defer release()
	return e.answer(body)
}

// fail ends a call without a decision, which leaves the write to the webhook's failurePolicy.
func (e *endpoint) fail(w http.ResponseWriter, r *http.Request, err error) {
	f := &failure{http.StatusInternalServerError, reasonInternal, err}
	errors.As(err, &f)
	e.metrics.errors.WithLabelValues(e.name, string(f.reason)).Inc()
	message := safetext.Clip(f.Error(), 400)
	e.log.Warn("could not answer", zap.String("webhook", e.name), zap.String("reason", string(f.reason)),
		zap.String("remote", r.RemoteAddr), zap.String("error", message))
	w.Header().Set("Connection", "close") // Part of the body may be unread.
	http.Error(w, crdpolicy.Defuse(message), f.status)
}

// failure is an error with its HTTP status and its label in the metrics.
type failure struct {
	status int
	reason errorReason
	error
}

func recoverInto(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("panic: %v", cause)
	}
}
