package main

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync"
	"time"

	"k8s.io/client-go/rest"
)

// traffic is what one command has asked of the API server.
type traffic struct {
	requests int
	// waited is the time in which at least one of them was open.
	waited time.Duration
}

// proxy stands before the API server.
type proxy struct {
	*httptest.Server

	mutex   sync.Mutex
	latency time.Duration
	seen    traffic
	open    int
	since   time.Time
}

func startProxy(config *rest.Config) (*proxy, error) {
	target, err := url.Parse(config.Host)
	if err != nil {
		return nil, err
	}
	forward := httputil.NewSingleHostReverseProxy(target)
	if forward.Transport, err = rest.TransportFor(config); err != nil {
		return nil, err
	}
	p := &proxy{}
	p.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(p.begin())
		defer p.end()
		r.Header.Del("Authorization")
		forward.ServeHTTP(w, r)
	}))
	p.EnableHTTP2 = true
	p.StartTLS()
	return p, nil
}

func (p *proxy) begin() (latency time.Duration) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.open == 0 {
		p.since = time.Now()
	}
	p.open++
	p.seen.requests++
	return p.latency
}

func (p *proxy) end() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.open--; p.open == 0 {
		p.seen.waited += time.Since(p.since)
	}
}

func (p *proxy) reset(latency time.Duration) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.latency, p.seen = latency, traffic{}
}

func (p *proxy) traffic() traffic {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.seen
}
