package view

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	// DefaultAddress gives way to any free port if it is taken.
	DefaultAddress = "127.0.0.1:8642"
	maxViewers     = 32
	// writeTimeout drops a viewer that has stopped reading. Its page reconnects.
	writeTimeout = 10 * time.Second
	// drainTime is how long viewers get to read the end of a run.
	drainTime = 500 * time.Millisecond
)

// Server serves a view. It only ever reads.
type Server struct {
	// URL is the page's address.
	URL string
	// Opened is closed when the first page has connected.
	Opened <-chan struct{}

	view     *View
	http     *http.Server
	served   chan struct{}
	open     func()
	viewers  chan struct{}
	loopback bool
	names    []string
	// away counts the pages that are between two turns.
	away atomic.Int64
}

// Serve listens on HOST:PORT, or on a bare PORT of the loopback address.
func Serve(v *View, address string) (*Server, error) {
	if _, err := strconv.Atoi(address); err == nil {
		address = "127.0.0.1:" + address
	}
	listener, err := net.Listen("tcp", address)
	if address == DefaultAddress && errors.Is(err, syscall.EADDRINUSE) {
		listener, err = net.Listen("tcp", "127.0.0.1:0")
	}
	if err != nil {
		return nil, fmt.Errorf("the view cannot listen on %q: %w (give a free PORT, or HOST:PORT)", address, err)
	}
	opened, bound := make(chan struct{}), listener.Addr().(*net.TCPAddr)
	given, _, _ := net.SplitHostPort(address)
	s := &Server{
		URL: "http://" + bound.String() + "/", Opened: opened, view: v, served: make(chan struct{}),
		open: sync.OnceFunc(func() { close(opened) }), viewers: make(chan struct{}, maxViewers),
		loopback: bound.IP.IsLoopback(), names: []string{"localhost", given},
	}
	if machine, err := os.Hostname(); err == nil && !s.loopback {
		s.names = append(s.names, machine, machine+".local")
		if bound.IP.IsUnspecified() {
			s.URL = fmt.Sprintf("http://%s:%d/", machine, bound.Port)
		}
	}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /{$}", s.page)
	routes.HandleFunc("GET /stream", s.limited(s.stream))
	routes.HandleFunc("GET /export", s.limited(s.export))
	s.http = &http.Server{Handler: s.guarded(routes), ReadHeaderTimeout: writeTimeout, IdleTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	go func() {
		defer close(s.served)
		_ = s.http.Serve(listener) // It ends with Close, and a mission must not end with it.
	}()
	return s, nil
}

// Close lets the viewers read to the end, if they are quick, and stops serving.
func (s *Server) Close() error {
	s.view.history.end()
	ctx, cancel := context.WithTimeout(context.Background(), drainTime)
	defer cancel()
	for s.away.Load() > 0 && ctx.Err() == nil {
		time.Sleep(batchPeriod)
	}
	err := s.http.Shutdown(ctx)
	if errors.Is(err, context.DeadlineExceeded) {
		err = s.http.Close()
	}
	<-s.served
	return err
}

// guarded keeps other sites' pages out, also those whose name has been pointed at this machine.
func (s *Server) guarded(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", "frame-ancestors 'none'")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Cache-Control", "no-store")
		switch origin := r.Header.Get("Origin"); {
		case !s.isOwnHost(r.Host):
			http.Error(w, "This is not a name of the view's. Open "+s.URL, http.StatusForbidden)
		case origin != "" && origin != "http://"+r.Host:
			http.Error(w, "Pages of other sites may not read the view.", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// isOwnHost allows any port, so that a forwarded one works.
func (s *Server) isOwnHost(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	if ip, err := netip.ParseAddr(name); err == nil {
		return ip.IsLoopback() || !s.loopback
	}
	for _, own := range s.names {
		if own != "" && strings.EqualFold(name, own) {
			return true
		}
	}
	return false
}

func (s *Server) limited(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		select {
		case s.viewers <- struct{}{}:
			defer func() { <-s.viewers }()
			next(w, r)
		default:
			http.Error(w, fmt.Sprintf("The view already has %d viewers.", maxViewers), http.StatusServiceUnavailable)
		}
	}
}

// A write to a viewer fails only when it has gone, and then there is nobody to tell.

func (s *Server) page(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_ = writePage(deadlineWriter{w}, "")
}

func (s *Server) export(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Disposition", `attachment; filename="espalier-view.html"`)
	_ = s.view.Export(deadlineWriter{w})
}

// deadlineWriter gives each write a deadline.
type deadlineWriter struct{ http.ResponseWriter }

func (w deadlineWriter) Write(data []byte) (int, error) {
	if err := http.NewResponseController(w.ResponseWriter).SetWriteDeadline(time.Now().Add(writeTimeout)); err != nil {
		return 0, err
	}
	return w.ResponseWriter.Write(data)
}
