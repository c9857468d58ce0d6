package tap

import (
	"context"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/matrix"
)

type watch struct {
	Watch
	cancel  context.CancelFunc
	expired bool
}

// cut closes a watch for a fault. The actor is not settled until it watches that kind again.
func (a *Actor) cut(w *watch, effect matrix.Effect) {
	w.expired = effect == matrix.ExpireWatch
	if w.Kind != "" && !w.Partial {
		a.owed[w.Kind] = true
	}
	a.drop(w)
	w.cancel()
}

// CutWatches closes every actor's watches on the contract's kinds.
func (t *Tap) CutWatches() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, actor := range t.actors {
		for _, w := range slices.Clone(actor.watches) {
			if w.Kind != "" {
				actor.cut(w, matrix.CutWatch)
			}
		}
	}
}

func (a *Actor) drop(w *watch) {
	a.watches = slices.DeleteFunc(a.watches, func(other *watch) bool { return other == w })
}

func (t *Tap) serveWatch(w http.ResponseWriter, r *http.Request, actor *Actor, request record.Request) {
	if t.meet(&request) != nil {
		refusal := refusals[request.Fault]
		writeStatus(w, refusal.code, refusal.reason, "injected by fleetproof")
		return
	}
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	query := r.URL.Query()
	state := &watch{cancel: cancel, Watch: Watch{
		Kind:    request.Kind,
		Partial: request.Namespace != "" || request.Name != "" || query.Get("labelSelector") != "" || query.Get("fieldSelector") != "",
	}}
	state.Delivered, _ = strconv.ParseUint(query.Get("resourceVersion"), 10, 64)
	defer func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		actor.drop(state)
	}()
	if request.Kind == "" && !isSecret(request) {
		t.open(actor, state)
		t.proxy.ServeHTTP(w, r.WithContext(withAnswer(ctx, func(status int) { actor.answered(r, request, status, nil) })))
		return
	}

	response, err := t.transport.RoundTrip(t.outgoing(ctx, r, nil))
	if err != nil {
		writeStatus(w, http.StatusBadGateway, metav1.StatusReasonInternalError, err.Error())
		return
	}
	defer func() { _ = response.Body.Close() }()
	maps.Copy(w.Header(), response.Header)
	w.WriteHeader(response.StatusCode)
	if response.StatusCode != http.StatusOK {
		actor.answered(r, request, response.StatusCode, nil)
		_, _ = io.Copy(w, response.Body)
		return
	}
	if state.Delivered == 0 {
		// Such a watch starts from the present state, and owes nothing that came before.
		state.Delivered = t.presentRevision(ctx, r)
	}
	t.open(actor, state)
	events := newStream(response.Header.Get("Content-Type"), response.Body, w)
	t.relay(ctx, w, events.next, actor, state, request)
	t.mu.Lock()
	expired := state.expired
	t.mu.Unlock()
	if expired {
		events.expire()
	}
}

func (t *Tap) presentRevision(ctx context.Context, watch *http.Request) uint64 {
	list := t.outgoing(ctx, watch, nil)
	list.URL.Path, list.URL.RawPath = strings.Replace(list.URL.Path, "/watch/", "/", 1), ""
	list.URL.RawQuery, list.Header = "limit=1", http.Header{}
	reply, _ := t.send(list)
	return identify(reply.body).revision
}

func (t *Tap) open(actor *Actor, w *watch) {
	t.mu.Lock()
	defer t.mu.Unlock()
	actor.watches = append(actor.watches, w)
	if w.Kind != "" {
		actor.activity.LastRead = time.Now()
		delete(actor.owed, w.Kind)
	}
	if t.inForce(actor.Name, matrix.Partition, "") != nil {
		actor.cut(w, matrix.Partition)
	}
}

func (t *Tap) relay(ctx context.Context, w http.ResponseWriter, next func() (event, error), actor *Actor, state *watch, request record.Request) {
	heartbeats := t.hasHeartbeats(request.Kind)
	flusher := http.NewResponseController(w)
	_ = flusher.Flush()
	for {
		event, err := next()
		if err != nil || !t.awaitRelease(ctx, actor.Name, state.Kind) {
			return
		}
		t.noteSecrets(request, event.object)
		shown := t.shows(ctx, request, event.identity)
		if shown && event.change != "" {
			// A hidden event still counts as delivered, or the actor would never be at rest.
			event.object = actor.Mutant.show(request.Kind, event.object, event.change)
			shown = event.object != nil
		}
		if shown {
			if event.send(event.object) != nil || flusher.Flush() != nil {
				return
			}
		}
		t.mu.Lock()
		state.Delivered, state.Partial = max(state.Delivered, event.revision), state.Partial || event.revision == 0
		if shown && request.Kind != "" && !event.bookmark && (!heartbeats || event.revision == 0) {
			actor.activity.LastOther = time.Now()
		}
		t.mu.Unlock()
	}
}

// awaitRelease waits out every hold on an actor's watches of a kind. It returns false if the watch ends first.
func (t *Tap) awaitRelease(ctx context.Context, actor, kind string) bool {
	for ctx.Err() == nil {
		t.mu.Lock()
		hold := t.hold(actor, kind)
		if hold != nil {
			hold.hit = true
		}
		t.mu.Unlock()
		if hold == nil {
			return true
		}
		select {
		case <-hold.lifted:
		case <-ctx.Done():
		}
	}
	return false
}
