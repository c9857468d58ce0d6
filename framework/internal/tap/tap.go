// Package tap is the proxy between each actor and one API server. It gives every write an author,
// knows what each watch has delivered, and injects faults. It decodes only the contract's kinds.
package tap

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gorilla/websocket"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/fleetproof/fleetproof/framework/internal/certificate"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/matrix"
)

// TokenPrefix starts every actor's token, so that one in a log can be found and taken out.
const TokenPrefix = "fleetproof_tap_" //nolint:gosec // It is no credential by itself.

// Tap is a running proxy, on loopback.
type Tap struct {
	// Secret, if set, is told each value of each Secret that an actor reads or writes. Set it before any actor joins.
	Secret func(key string, value []byte)

	url       string
	authority []byte
	kinds     []matrix.Kind
	upstream  *url.URL
	transport http.RoundTripper
	proxy     *httputil.ReverseProxy
	server    *http.Server
	objects   objectLocks

	// mu guards what follows, and every Actor, Fault and watch.
	mu       sync.Mutex
	actors   map[string]*Actor
	faults   []*Fault
	requests []record.Request
	served   int
	outage   string
	writing  map[*record.Request]chan struct{}
	guard    *guard
}

// Start proxies to the API server that upstream points at, with upstream's credentials.
func Start(upstream *rest.Config, kinds []matrix.Kind) (*Tap, error) {
	upstream = rest.CopyConfig(upstream)
	upstream.DisableCompression = true
	t := &Tap{kinds: kinds, actors: map[string]*Actor{}, writing: map[*record.Request]chan struct{}{}}
	var err error
	if t.transport, err = rest.TransportFor(upstream); err != nil {
		return nil, err
	}
	if t.upstream, _, err = rest.DefaultServerUrlFor(upstream); err != nil {
		return nil, err
	}
	issued, err := certificate.New()
	if err != nil {
		return nil, err
	}
	identity, err := tls.X509KeyPair(issued.Certificate, issued.Key)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0") //nolint:noctx // Binding does not block.
	if err != nil {
		return nil, err
	}
	// Broken connections are routine here: subjects are killed and responses dropped on purpose.
	quiet := log.New(io.Discard, "", 0)
	t.url, t.authority = "https://"+listener.Addr().String(), issued.Authority
	t.proxy = &httputil.ReverseProxy{Rewrite: t.rewrite, Transport: t.transport, ErrorLog: quiet, ModifyResponse: noteForbidden}
	t.server = &http.Server{
		Handler: http.HandlerFunc(t.serve), ErrorLog: quiet, ReadHeaderTimeout: time.Minute,
		TLSConfig: &tls.Config{Certificates: []tls.Certificate{identity}, MinVersion: tls.VersionTLS12},
		// One controller holds about a hundred watches.
		HTTP2: &http.HTTP2Config{MaxConcurrentStreams: 2000},
	}
	go func() { _ = t.server.ServeTLS(listener, "", "") }()
	return t, nil
}

// Close ends every connection.
func (t *Tap) Close() { _ = t.server.Close() }

// Join gives an actor a token of its own. A process that restarts joins again under the same name.
func (t *Tap) Join(name string) *Actor {
	actor := &Actor{
		Name: name, tap: t, token: TokenPrefix + rand.Text(),
		lists: map[string][]time.Time{}, owed: map[string]bool{}, failures: map[string]int{}, refused: map[target]refusal{}, leases: map[string]Lease{},
	}
	actor.lifetime, actor.end = context.WithCancel(context.Background())
	t.mu.Lock()
	defer t.mu.Unlock()
	t.actors[actor.token] = actor
	return actor
}

// Requests returns the finished writes and failed requests since Reset, once each write to
// the contract's kinds that is under way has finished too.
func (t *Tap) Requests(ctx context.Context) ([]record.Request, error) {
	t.mu.Lock()
	writing := slices.Collect(maps.Values(t.writing))
	t.mu.Unlock()
	for _, finished := range writing {
		select {
		case <-finished:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clip(t.requests), nil
}

// Reset forgets the requests so far.
func (t *Tap) Reset() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.requests, t.served, t.outage = nil, 0, ""
	for _, actor := range t.actors {
		clear(actor.refused)
	}
}

// Served counts the requests of every sort since Reset.
func (t *Tap) Served() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.served
}

func (t *Tap) rewrite(r *httputil.ProxyRequest) {
	r.SetURL(t.upstream)
	r.Out.Header.Del("Authorization")
}

func (t *Tap) serve(w http.ResponseWriter, r *http.Request) {
	t.mu.Lock()
	actor := t.actors[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")]
	t.served++
	t.mu.Unlock()
	if actor == nil {
		writeStatus(w, http.StatusUnauthorized, metav1.StatusReasonUnauthorized, "the tap needs the bearer token from this process's kubeconfig")
		return
	}
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(actor.lifetime, cancel)()
	r = r.WithContext(ctx)

	request := parse(r, t.kinds)
	request.Actor = actor.Name
	actor.impersonate(r.Header)
	if hide, change := actor.Mutant.reads(request.Kind); t.guarded(request) || hide != nil || change != nil {
		askForJSON(r.Header)
	}
	if request.Verb == record.VerbWatch && websocket.IsWebSocketUpgrade(r) {
		t.serveWebSocket(w, r, actor, request)
		return
	}
	if request.Verb == record.VerbWatch {
		t.serveWatch(w, r, actor, request)
		return
	}
	t.serveRequest(w, r, actor, request)
}
