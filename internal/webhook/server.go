package webhook

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"go.uber.org/zap"
	"golang.org/x/net/netutil"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
)

// server is a webhook.Server that bounds its connections, and lets the API server end each of them.
// webhook.NewServer has an option for neither: it closes an idle connection under a call that is on
// its way, and its memory grows with the number of callers.
type server struct {
	address     string
	routes      *http.ServeMux
	connections *connections
	http        *http.Server
	started     atomic.Bool
}

var _ webhook.Server = (*server)(nil)

// newServer returns a server that closes each connection after its next answer once terminated ends.
func newServer(terminated context.Context, address string, certificate func(*tls.ClientHelloInfo) (*tls.Certificate, error), log *zap.Logger) *server {
	s := &server{address: address, routes: http.NewServeMux(), connections: &connections{terminated: terminated}}
	// One HTTP/2 connection would send all calls to one replica, and let a queued body block the rest.
	var onlyHTTP1 http.Protocols
	onlyHTTP1.SetHTTP1(true)
	s.http = &http.Server{
		Handler:           s.connections.closeAfterAnswer(s.routes),
		ConnState:         s.connections.track,
		Protocols:         &onlyHTTP1,
		TLSConfig:         &tls.Config{GetCertificate: certificate, MinVersion: tls.VersionTLS12},
		ReadHeaderTimeout: 32 * time.Second,
		MaxHeaderBytes:    32 << 10,
		IdleTimeout:       idleTimeout,
		ErrorLog:          zap.NewStdLog(log),
	}
	return s
}

func (s *server) NeedLeaderElection() bool                { return false }
func (s *server) Register(path string, hook http.Handler) { s.routes.Handle(path, hook) }
func (s *server) WebhookMux() *http.ServeMux              { return s.routes }

func (s *server) StartedChecker() healthz.Checker {
	return func(*http.Request) error {
		if !s.started.Load() {
			return errors.New("the server has not started")
		}
		return nil
	}
}

// Start serves until ctx ends and the API server has hung up.
func (s *server) Start(ctx context.Context) error {
	listener, err := net.Listen("tcp", s.address)
	if err != nil {
		return err
	}
	s.started.Store(true)
	hungUp, noteHungUp := context.WithCancel(context.WithoutCancel(ctx))
	defer noteHungUp()
	context.AfterFunc(ctx, func() {
		s.connections.closeIdle()
		noteHungUp()
	})
	return serveUntil(hungUp, s.http, func() error { return s.http.ServeTLS(netutil.LimitListener(listener, maxConnections), "", "") })
}

// serveUntil runs serve until ctx ends, and then lets the calls in progress finish.
func serveUntil(ctx context.Context, server *http.Server, serve func() error) error {
	failed := make(chan error, 1)
	go func() { failed <- serve() }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	deadline, cancel := context.WithTimeout(context.Background(), 15*time.Second)
	defer cancel()
	return server.Shutdown(deadline)
}
