package webhook

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"genstamp.io/genstamp/test/bed"
)

func TestSIGTERMEndsReadinessAndKeepAlivesBeforeServing(t *testing.T) {
	t.Parallel()
	s := bed.StartWebhookWithRaceDetector(t, "--shutdown-delay=4s")
	if post(t, s, "/stamp", emptyReview).closes {
		t.Error("no keep-alive before the signal")
	}
	bed.Must(t, s.Cmd.Process.Signal(syscall.SIGTERM))
	bed.Eventually(t, func() error {
		_, err := s.Get("/readyz")
		return bed.Unless(strings.Contains(fmt.Sprint(err), "shutting down"), "still ready")
	})
	if got := post(t, s, "/stamp", emptyReview); got.status != http.StatusOK || !got.closes {
		t.Errorf("after the signal: %+v", got)
	}
	bed.Must(t, s.Cmd.Wait())
}

// watchedConn lets a test see, and delay, what Go's HTTP client learns from the server.
type watchedConn struct {
	net.Conn
	afterRead       func(error)
	written, closed func()
}

func (c *watchedConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.afterRead(err)
	return n, err
}

func (c *watchedConn) Write(p []byte) (int, error) {
	defer c.written()
	return c.Conn.Write(p)
}

func (c *watchedConn) Close() error {
	defer c.closed()
	return c.Conn.Close()
}

// pool puts the connection in the client's pool by making one call on it.
func (c *watchedConn) pool(t *testing.T, s *bed.Server) {
	var err error
	c.Conn, err = tls.Dial("tcp", s.Address, bed.Trusting(s.CA))
	bed.Must(t, err)
	s.Client.Transport = &http.Transport{DialTLSContext: func(context.Context, string, string) (net.Conn, error) { return c, nil }}
	post(t, s, "/stamp", emptyReview)
}

func TestTheClientEndsAnIdleConnectionBeforeTheServerDoes(t *testing.T) {
	t.Parallel()
	s := bed.StartWebhookWithRaceDetector(t, "--shutdown-delay=0s")
	var sawEnd, closed atomic.Bool
	conn := &watchedConn{afterRead: func(err error) { sawEnd.Store(errors.Is(err, io.EOF)) }, written: func() {}, closed: func() { closed.Store(true) }}
	conn.pool(t, s)
	bed.Must(t, errors.Join(s.Cmd.Process.Signal(syscall.SIGTERM), s.Cmd.Wait()))
	bed.Eventually(t, func() error { return bed.Unless(closed.Load(), "the client has kept the connection") })
	bed.Must(t, bed.Unless(!sawEnd.Load(), "the server closed it first"))
}

// A busy API server may send a call on a pooled connection before it has read the server's last word there.
func TestACallThatCrossesTheShutdownIsAnswered(t *testing.T) {
	t.Parallel()
	s := bed.StartWebhookWithRaceDetector(t, "--shutdown-delay=0s")
	var armed, holding atomic.Bool
	var release sync.Once
	sent := make(chan struct{})
	conn := &watchedConn{
		afterRead: func(error) {
			if armed.Load() {
				holding.Store(true)
				<-sent
			}
		},
		written: func() {
			if holding.Load() {
				release.Do(func() { close(sent) })
			}
		},
		closed: func() {},
	}
	conn.pool(t, s)
	armed.Store(true)
	bed.Must(t, s.Cmd.Process.Signal(syscall.SIGTERM))
	bed.Eventually(t, func() error { return bed.Unless(holding.Load(), "the server has said nothing") })
	if got := post(t, s, "/stamp", emptyReview); got.status != http.StatusOK || !got.closes {
		t.Errorf("got %+v", got)
	}
	bed.Must(t, s.Cmd.Wait())
}

// The API server also pools connections that it has dialled and then not needed.
func TestAnUnusedConnectionIsDismissedAndASilentOneHoldsNothingUp(t *testing.T) {
	t.Parallel()
	s := bed.StartWebhookWithRaceDetector(t, "--shutdown-delay=0s")
	silent, err := net.Dial("tcp", s.Address)
	bed.Must(t, err)
	defer silent.Close()
	unused, err := tls.Dial("tcp", s.Address, bed.Trusting(s.CA))
	bed.Must(t, err)
	defer unused.Close()
	bed.Must(t, errors.Join(s.Cmd.Process.Signal(syscall.SIGTERM), s.Cmd.Wait()))
	if said, _ := io.ReadAll(unused); string(said) != "HTTP/1.1 100 genstamp is shutting down\r\n\r\n" {
		t.Errorf("the server said %q", said)
	}
}
