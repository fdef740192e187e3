// Command monitor watches a cluster for stale status, runs the wake rules, and traces deploys.
package main

import (
	"context"
	"errors"
	"runtime/debug"

	"go.uber.org/zap"
	_ "golang.org/x/crypto/x509roots/fallback" // The image has no CA certificates, and a collector may have a public one.
	clusterconfig "sigs.k8s.io/controller-runtime/pkg/client/config"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/internal/monitor"
	"genstamp.io/genstamp/internal/monitor/traces"
	"genstamp.io/genstamp/internal/process/buildinfo"
	"genstamp.io/genstamp/internal/process/startup"
)

func main() {
	var o options
	o.addFlags()
	startup.Main("monitor", o.serve)
}

func (o *options) serve(p startup.Process) error {
	o.monitor.Config = p.Config
	if err := o.monitor.Validate(); err != nil {
		return err
	}
	// Most of the heap lasts, and there is CPU to spare, so collect sooner than Go would. The chart sets
	// GOMEMLIMIT to the container's limit, which the program's own code has to fit in too.
	debug.SetGCPercent(50)
	debug.SetMemoryLimit(debug.SetMemoryLimit(-1) / 4 * 3)
	ctx := signals.SetupSignalHandler()
	exporter, err := traces.NewExporter(ctx, p.Log)
	if err != nil {
		return err
	}
	if exporter != nil {
		defer exporter.Close() // After the manager has given up the Lease, so that the next leader need not wait.
	}
	restConfig, err := clusterconfig.GetConfig()
	if err != nil {
		return err
	}
	client, err := kube.NewClient(restConfig)
	if err != nil {
		return err
	}
	mgr, err := manager.New(restConfig, manager.Options{
		Metrics:                       metricsserver.Options{BindAddress: p.MetricsAddr},
		HealthProbeBindAddress:        p.HealthAddr,
		LeaderElection:                o.leaderElect,
		LeaderElectionNamespace:       o.namespace,
		LeaderElectionID:              o.lease,
		LeaderElectionReleaseOnCancel: true,
	})
	if err != nil {
		return err
	}
	// A standby is ready too, or a rolling update would wait for ever on the Lease.
	if err := errors.Join(mgr.AddHealthzCheck("ping", healthz.Ping), mgr.AddReadyzCheck("ping", healthz.Ping)); err != nil {
		return err
	}
	err = mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
		p.Log.Info("leading", zap.String("version", buildinfo.Version), zap.Strings("apiGroups", o.monitor.Groups))
		if o.leaderElect {
			if err := monitor.OwnLease(ctx, client, object.Key{Namespace: o.namespace, Name: o.lease}); err != nil {
				p.Log.Warn("cannot give the Lease an owner, so an uninstall will leave it", zap.Error(err))
			}
		}
		(&monitor.Monitor{Options: o.monitor, Client: client, Log: p.Log, Exporter: exporter}).Run(ctx, metrics.Registry)
		return nil
	}))
	if err != nil {
		return err
	}
	return mgr.Start(ctx)
}
