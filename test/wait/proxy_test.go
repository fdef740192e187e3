package wait

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"sync"
	"sync/atomic"
	"testing"

	"k8s.io/client-go/rest"

	"genstamp.io/genstamp/test/bed"
)

// proxy stands between genstamp and the API server. It counts what passes through it, and can play an outage.
type proxy struct {
	flags  []string // that make genstamp use it
	server *httptest.Server
	outage atomic.Pointer[outage]

	mu                          sync.Mutex
	requests, throttled         int
	watches, open, peakInFlight int
}

// outage is how requests fare in place of an answer.
type outage struct {
	answer      http.HandlerFunc
	keepsOpened bool // watches are not closed: they only fall silent
}

func newProxy(t testing.TB) *proxy {
	p := &proxy{}
	target, err := url.Parse(cluster.Config.Host)
	bed.Must(t, err)
	onward := httputil.NewSingleHostReverseProxy(target)
	onward.ErrorHandler = func(http.ResponseWriter, *http.Request, error) {} // The client has left.
	onward.ErrorLog = log.New(io.Discard, "", 0)
	onward.Transport, err = rest.TransportFor(cluster.Config)
	bed.Must(t, err)
	onward.ModifyResponse = func(r *http.Response) error {
		r.Body = silenceable{r.Body, p, r.Request}
		p.count(func() {
			p.open--
			if r.StatusCode == http.StatusTooManyRequests {
				p.throttled++
			}
		})
		return nil
	}
	p.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if o := p.outage.Load(); o != nil {
			o.answer(w, r)
			return
		}
		p.count(func() {
			p.requests, p.open = p.requests+1, p.open+1
			p.peakInFlight = max(p.peakInFlight, p.open)
			if r.URL.Query().Has("watch") {
				p.watches++
			}
		})
		onward.ServeHTTP(w, r)
	}))
	t.Cleanup(p.server.Close)
	p.flags = []string{"--kubeconfig=" + os.DevNull, "--server=" + p.server.URL}
	return p
}

func (p *proxy) count(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
}

// play begins an outage once genstamp watches.
func (p *proxy) play(t *testing.T, o outage) {
	bed.Eventually(t, func() (err error) {
		p.count(func() { err = bed.Unless(p.watches > 0, "nothing is watched yet") })
		return err
	})
	p.outage.Store(&o)
	if !o.keepsOpened {
		p.server.CloseClientConnections()
	}
}

// silenceable is a body that passes nothing on during an outage.
type silenceable struct {
	io.ReadCloser

	proxy   *proxy
	request *http.Request
}

func (s silenceable) Read(buffer []byte) (int, error) {
	n, err := s.ReadCloser.Read(buffer)
	if s.proxy.outage.Load() != nil {
		<-s.request.Context().Done()
		return 0, io.EOF
	}
	return n, err
}
