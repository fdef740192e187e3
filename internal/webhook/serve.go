// Package webhook runs the admission server: its listeners, its view of the cluster and its
// shutdown. The answers themselves come from pkg/handlers.
package webhook

import (
	"context"
	"errors"
	"net"
	"net/http"
	"runtime/debug"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"

	"genstamp.io/genstamp/certs"
	"genstamp.io/genstamp/internal/process/buildinfo"
	"genstamp.io/genstamp/pkg/config"
	"genstamp.io/genstamp/pkg/handlers"
)

// Options are the webhook's flags.
type Options struct {
	Host                    string
	Port                    int
	HealthAddr, MetricsAddr string
	ShutdownDelay           time.Duration
	Certs                   certs.Options
}

// hasCluster is false for a process that is given its certificate and keeps no caBundle.
func (o Options) hasCluster() bool {
	return o.Certs.Mode != certs.Files || o.Certs.WebhookConfiguration != ""
}

// Serve runs until terminated ends. It then turns unready and closes each connection after its
// next answer, but serves on for the shutdown delay: the API server keeps calling a pod until the
// Service has dropped it, and for as long as it holds a connection.
func Serve(terminated context.Context, o Options, cfg *config.Config, log *zap.Logger) error {
	// The chart sets GOMEMLIMIT to the container's limit, which the program's own code has to fit in too.
	debug.SetMemoryLimit(debug.SetMemoryLimit(-1) / 4 * 3)
	changed := newChanges()
	o.Certs.Changed = changed.note
	certificate, err := certs.New(o.Certs, log)
	if err != nil {
		return err
	}
	view, err := newView(o, changed.note, log)
	if err != nil {
		return err
	}
	registry := prometheus.NewRegistry()
	registerProcessMetrics(registry, certificate)
	registrar := newRegistrar(view, certificate, changed, registry, log)
	server := newServer(terminated, net.JoinHostPort(o.Host, strconv.Itoa(o.Port)), certificate.GetCertificate, log)
	handlers.Register(server, handlers.NewInCluster(cfg, log, registry, view))
	ready := func() error {
		if terminated.Err() != nil {
			return errors.New("shutting down")
		}
		err := errors.Join(server.StartedChecker()(nil), certificate.Ready(), view.ready())
		if err == nil {
			registrar.notePassed()
		}
		return err
	}

	serving, stop := context.WithCancel(context.Background())
	defer stop()
	context.AfterFunc(terminated, func() {
		log.Info("shutting down", zap.Stringer("after", o.ShutdownDelay))
		time.Sleep(o.ShutdownDelay)
		stop()
	})

	log.Info("starting", zap.String("version", buildinfo.Version), zap.String("certMode", string(o.Certs.Mode)))
	group, serving := errgroup.WithContext(serving)
	group.Go(func() error { certificate.Run(serving); return nil })
	group.Go(func() error { view.run(serving); return nil })
	go registrar.run(terminated)
	group.Go(func() error { return server.Start(serving) })
	for addr, mux := range probeRoutes(o, ready, registry) {
		plain := &http.Server{Addr: addr, Handler: mux, ReadTimeout: 10 * time.Second, IdleTimeout: idleTimeout}
		group.Go(func() error { return serveUntil(serving, plain, plain.ListenAndServe) })
	}
	return group.Wait()
}
