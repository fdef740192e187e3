package webhook

import (
	"context"
	"io"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// maxConnections bounds memory, as each costs up to 100 KiB. More wait in the kernel's backlog.
	maxConnections = 512
	// maxKeptAlive leaves room for those, so that idle connections cannot keep them waiting.
	maxKeptAlive = maxConnections / 2

	// idleTimeout outlasts the 90 seconds after which the API server closes an idle connection itself.
	idleTimeout = 2 * time.Minute

	// pleaseHangUp is an interim response. On an idle connection it makes Go's client hang up, and log it.
	// If a call was already on its way, the client passes over it and waits for the real answer.
	pleaseHangUp  = "HTTP/1.1 100 genstamp is shutting down\r\n\r\n"
	hangUpTimeout = 2 * time.Second
)

// connections leaves it to the API server to end each connection. A close from this side could
// cross a call, and the API server never sends a failed call again.
type connections struct {
	terminated context.Context
	open       sync.Map // net.Conn to *connection
	count      atomic.Int64
}

type connection struct {
	mu   sync.Mutex // keeps pleaseHangUp out of the middle of an answer
	idle bool
}

// track is for http.Server.ConnState.
func (c *connections) track(conn net.Conn, state http.ConnState) {
	switch state {
	case http.StateNew:
		c.count.Add(1)
		c.open.Store(conn, &connection{idle: true})
	case http.StateClosed:
		c.count.Add(-1)
		c.open.Delete(conn)
	default:
		entry, _ := c.open.Load(conn)
		one := entry.(*connection)
		one.mu.Lock()
		defer one.mu.Unlock()
		one.idle = state == http.StateIdle
	}
}

// closeAfterAnswer makes an answer the last on its connection: after SIGTERM, or while many are open.
func (c *connections) closeAfterAnswer(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if c.terminated.Err() != nil || c.count.Load() > maxKeptAlive {
			w.Header().Set("Connection", "close")
		}
		next.ServeHTTP(w, r)
	})
}

// closeIdle ends the connections that have carried no call since SIGTERM, as they lie deep in the
// API server's pool. It returns when none is left, or after hangUpTimeout.
func (c *connections) closeIdle() {
	for deadline := time.Now().Add(hangUpTimeout); c.count.Load() > 0 && time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		for conn, entry := range c.open.Range {
			go entry.(*connection).askToHangUp(conn.(net.Conn)) // A write blocks on a stalled handshake.
		}
	}
}

func (c *connection) askToHangUp(conn net.Conn) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.idle {
		c.idle = false
		_, _ = io.WriteString(conn, pleaseHangUp) // It fails only if the connection has ended.
	}
}
