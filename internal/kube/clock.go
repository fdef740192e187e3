package kube

import (
	"net/http"
	"sync"
	"time"
)

// serverClock tells the API server's time, from the Date of its answers. A pipeline's own may be minutes off.
type serverClock struct {
	mu    sync.Mutex
	known bool
	ahead time.Duration // of ours
}

// Now returns the cluster's time. It is at most a second late, and ours until the API server has answered.
func (c *Client) Now() time.Time {
	c.clock.mu.Lock()
	defer c.clock.mu.Unlock()
	return time.Now().Add(c.clock.ahead)
}

// hear keeps the highest estimate, as a Date is cut to the second and takes time to arrive.
func (c *serverClock) hear(date time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if ahead := time.Until(date); !c.known || ahead > c.ahead {
		c.known, c.ahead = true, ahead
	}
}

// clockSetter is a transport that sets a clock.
type clockSetter struct {
	http.RoundTripper

	clock *serverClock
}

func (s clockSetter) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := s.RoundTripper.RoundTrip(request)
	if err == nil {
		if date, unreadable := http.ParseTime(response.Header.Get("Date")); unreadable == nil {
			s.clock.hear(date)
		}
	}
	return response, err
}
