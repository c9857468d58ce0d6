package tap

import (
	"bytes"
	"cmp"
	"context"
	"hash/maphash"
	"io"
	"maps"
	"net/http"
	"net/http/httputil"
	"path"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/matrix"
)

// requestTimeout is a little more than the API server's own.
const requestTimeout = 70 * time.Second

// answer is a whole response.
type answer struct {
	status int
	header http.Header
	body   []byte
}

func (t *Tap) serveRequest(w http.ResponseWriter, r *http.Request, actor *Actor, request record.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	if request.Verb == record.VerbCreate && request.Name == "" {
		request.Name = identify(body).name
	}
	if request.Verb == record.VerbDelete && len(body) > 0 {
		request.DryRun = asksForDryRun(body)
	}
	if t.refuses(w, r, actor, request) {
		return
	}
	body = t.mutateWrite(actor.Mutant, r, &request, body)
	fault := t.meet(&request)
	if request.Fault == matrix.Pause {
		select {
		case <-fault.lifted:
		case <-r.Context().Done():
			return
		}
	}

	finish := actor.begin(&request)
	if request.Fault == matrix.Crash {
		// The process dies while its request still counts as in flight, so it cannot seem settled.
		finished := finish
		finish = func() { actor.Kill(); finished() }
	}
	if refusal, refused := refusals[request.Fault]; refused {
		request.Status = int(refusal.code)
		finish()
		if request.Fault == matrix.TooManyRequests {
			w.Header().Set("Retry-After", "1")
		}
		writeStatus(w, refusal.code, refusal.reason, "injected by fleetproof")
		return
	}
	reply, err := t.exchange(r, body, &request, finish)
	actor.answered(r, request, reply.status, reply.body)
	t.noteSecrets(request, body, reply.body)
	actor.noteLease(request, reply.body)
	if err == nil && request.Verb == record.VerbList && reply.status == http.StatusOK && t.guarded(request) {
		reply.header.Del("Content-Length")
		reply.body, err = t.withoutOthers(r.Context(), request, reply.body)
	}
	actor.Mutant.mutateAnswer(request, &reply)
	switch {
	case request.Fault == matrix.Crash || request.Fault == matrix.LoseResponse:
		panic(http.ErrAbortHandler)
	case err != nil:
		writeStatus(w, http.StatusBadGateway, metav1.StatusReasonInternalError, err.Error())
	default:
		maps.Copy(w.Header(), reply.header)
		w.WriteHeader(reply.status)
		_, _ = w.Write(reply.body)
	}
}

// refuses answers a request that is past the actor's limits, or that would change an object which is not the run's.
func (t *Tap) refuses(w http.ResponseWriter, r *http.Request, actor *Actor, request record.Request) bool {
	var reason string
	if actor.Admit != nil && (!isBackground(request) || (request.Resource.Resource == "leases" && request.Verb == record.VerbCreate)) {
		reason = actor.Admit(request)
	}
	if reason == "" && t.touchesOthers(r, request) {
		reason, request.Guarded, request.Status = "fleetproof keeps a run away from objects that it did not make", true, http.StatusForbidden
		actor.begin(&request)()
	}
	if reason != "" {
		writeStatus(w, http.StatusForbidden, metav1.StatusReasonForbidden, reason)
	}
	return reason != ""
}

// exchange calls finish before it lets go of the object. Writes to one object thus reach the log in the
// order in which they were applied, and a write that changed nothing cannot take credit for another's.
func (t *Tap) exchange(r *http.Request, body []byte, request *record.Request, finish func()) (answer, error) {
	ctx, recorded := r.Context(), request.Kind != "" && request.Writes()
	if recorded {
		defer t.objects.lock(request.Kind + "/" + request.Namespace + "/" + request.Name)()
		// The write may land even if its sender dies, and then the history needs its answer.
		ctx = context.WithoutCancel(ctx)
	}
	defer finish()
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	out := t.outgoing(ctx, r, body)
	// The tap carries no stream into a Pod. Without this header the API server refuses an exec, and with it the transport fails as in an outage.
	out.Header.Del("Upgrade")
	reply, err := t.send(out)
	request.Status = reply.status
	// The refusal of a Secret may quote a value that nothing has learnt to scrub.
	if recorded && reply.status >= http.StatusBadRequest && !isSecret(*request) {
		request.Refusal = messageOf(reply.body)
	}
	t.noteOutage(reply, err)
	if err != nil || !request.Applied() || (request.Verb == record.VerbDelete && request.Name == "") {
		return reply, err
	}
	written := identify(reply.body)
	if request.Name = cmp.Or(request.Name, written.name); !recorded && request.Status == http.StatusCreated {
		request.UID = written.uid
	}
	// The answer to an eviction or a binding is a bare Status, which does not say what became of the object.
	if !recorded || (written.isStatus && request.Subresource != "") {
		return reply, nil
	}
	request.UID, request.Revision, request.Removed = written.uid, written.revision, written.isStatus
	if !written.isStatus && (written.deleting || request.Verb == record.VerbDelete) {
		request.Removed = t.isGone(ctx, r, request)
	}
	return reply, nil
}

// isGone asks, because the answer to a write looks the same whether or not that write let the object go.
func (t *Tap) isGone(ctx context.Context, write *http.Request, request *record.Request) bool {
	reply, err := t.send(t.lookUp(ctx, write, request))
	return err == nil && (reply.status == http.StatusNotFound || (reply.status == http.StatusOK && identify(reply.body).uid != request.UID))
}

// lookUp returns a request, with the tap's own rights, for what a write is aimed at.
func (t *Tap) lookUp(ctx context.Context, write *http.Request, request *record.Request) *http.Request {
	get := t.outgoing(ctx, write, nil)
	get.Method, get.URL.RawQuery, get.Header = http.MethodGet, "", http.Header{}
	if request.Subresource != "" {
		get.URL.Path, get.URL.RawPath = path.Dir(get.URL.Path), ""
	}
	return get
}

func (t *Tap) outgoing(ctx context.Context, r *http.Request, body []byte) *http.Request {
	out := r.Clone(ctx)
	out.RequestURI, out.TransferEncoding, out.Close, out.ContentLength = "", nil, false, int64(len(body))
	out.Body = nil
	if len(body) > 0 {
		out.Body = io.NopCloser(bytes.NewReader(body))
	}
	for _, header := range []string{"Accept-Encoding", "Connection", "Keep-Alive", "Expect"} {
		out.Header.Del(header)
	}
	t.rewrite(&httputil.ProxyRequest{In: r, Out: out})
	return out
}

func (t *Tap) send(out *http.Request) (answer, error) {
	response, err := t.transport.RoundTrip(out)
	if err != nil {
		return answer{}, err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	return answer{response.StatusCode, response.Header, body}, err
}

// objectLocks spreads objects over a fixed set of locks.
type objectLocks [256]sync.Mutex

var lockSeed = maphash.MakeSeed()

func (l *objectLocks) lock(key string) (unlock func()) {
	mutex := &l[maphash.String(lockSeed, key)%uint64(len(l))]
	mutex.Lock()
	return mutex.Unlock
}
