// Package monitor watches the objects of some API groups, exports the state of their status, and
// says in Events when one goes stale and when it recovers. It also runs the wake rules, and traces deploys.
package monitor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"
	"k8s.io/apimachinery/pkg/util/validation"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/internal/monitor/events"
	"genstamp.io/genstamp/internal/monitor/traces"
	"genstamp.io/genstamp/internal/monitor/wake"
	"genstamp.io/genstamp/pkg/config"
)

// Options say what to watch.
type Options struct {
	Groups []string
	Grace  time.Duration
	Config *config.Config
}

// Validate refuses options that would make the monitor silently skip something it was asked to watch.
func (o Options) Validate() error {
	var problems []error
	if len(o.Groups) == 0 {
		problems = append(problems, errors.New("--api-groups: name at least one API group to watch"))
	}
	for _, group := range o.Groups {
		custom := stamp.IsCustom(group) && strings.Contains(group, ".") && len(validation.IsDNS1123Subdomain(group)) == 0
		if !custom && group != object.WorkloadGroup {
			problems = append(problems, fmt.Errorf("--api-groups: expected apps or the group of a CRD, found %q", group))
		}
	}
	if o.Grace < 0 {
		problems = append(problems, errors.New("--grace must not be negative"))
	}
	for i, rule := range o.Config.Wake {
		for _, resource := range []string{rule.When, rule.Redeploy} {
			plural, group, _ := strings.Cut(resource, ".")
			if !slices.Contains(o.Groups, group) {
				problems = append(problems, fmt.Errorf("wake[%d]: the group of %s is not in --api-groups", i, resource))
			} else if group == object.WorkloadGroup && !slices.Contains(stamp.Workloads, plural) {
				problems = append(problems, fmt.Errorf("wake[%d]: %s is not a Deployment, StatefulSet or DaemonSet", i, resource))
			}
		}
	}
	return errors.Join(problems...)
}

// Monitor is the work of the one replica that leads.
type Monitor struct {
	Options
	Client   *kube.Client
	Log      *zap.Logger
	Exporter *traces.Exporter // nil turns traces off

	metrics metrics
	events  *events.Recorder
	waker   *wake.Waker
	traces  *traces.Recorder // nil while they are off
}

// Run works until ctx ends. Its metrics appear only now, so that a standby replica counts nothing twice.
func (m *Monitor) Run(ctx context.Context, registry prometheus.Registerer) {
	m.metrics = newMetrics(registry)
	m.events = events.NewRecorder(m.Client, registry, m.Log)
	m.waker = wake.New(m.Config, m.Client, m.events, registry, m.Log)

	var workers sync.WaitGroup
	workers.Go(func() { m.events.Run(ctx) })
	workers.Go(func() { m.waker.Run(ctx) })
	if m.Exporter != nil {
		m.traces = traces.NewRecorder(m.Exporter, m.Grace, registry)
		workers.Go(func() { m.traces.Run(ctx) })
	}
	m.followKinds(ctx)
	workers.Wait()
}

func (m *Monitor) cannotRead(kind object.Kind, err error) {
	m.metrics.setUp(kind, false)
	m.Log.Warn("cannot read a kind; trying again", zap.String("resource", kind.Resource()), zap.Error(err))
}
