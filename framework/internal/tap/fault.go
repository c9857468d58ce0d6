package tap

import (
	"net/http"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/matrix"
)

// refusals are the effects that answer in the API server's place.
var refusals = map[matrix.Effect]struct {
	code   int32
	reason metav1.StatusReason
}{
	matrix.Conflict:        {http.StatusConflict, metav1.StatusReasonConflict},
	matrix.TooManyRequests: {http.StatusTooManyRequests, metav1.StatusReasonTooManyRequests},
	matrix.ServerError:     {http.StatusInternalServerError, metav1.StatusReasonInternalError},
	matrix.Timeout:         {http.StatusGatewayTimeout, metav1.StatusReasonTimeout},
	matrix.Partition:       {http.StatusServiceUnavailable, metav1.StatusReasonServiceUnavailable},
}

// Fault is a scenario's fault, aimed at an actor. It outlasts a restart of that actor.
type Fault struct {
	matrix.Fault
	Actor string

	tap     *Tap
	matched int
	met     *record.Request
	hit     bool
	lifted  chan struct{}
}

// Inject puts a fault in force.
func (t *Tap) Inject(fault *Fault) {
	t.mu.Lock()
	defer t.mu.Unlock()
	fault.tap, fault.lifted = t, make(chan struct{})
	if fault.Do != matrix.CutWatch && fault.Do != matrix.ExpireWatch {
		t.faults = append(t.faults, fault)
	}
	if fault.Do.OnRequest() {
		return
	}
	for _, actor := range t.actors {
		for _, w := range slices.Clone(actor.watches) {
			if actor.Name != fault.Actor || (w.Kind != fault.Kind && fault.Do != matrix.Partition) {
				continue
			}
			fault.hit = true
			if fault.Do != matrix.HoldWatch {
				actor.cut(w, fault.Do)
			}
		}
	}
}

// Lift ends a fault. Lifting it again does nothing.
func (f *Fault) Lift() {
	f.tap.mu.Lock()
	defer f.tap.mu.Unlock()
	if i := slices.Index(f.tap.faults, f); i >= 0 {
		f.tap.faults = slices.Delete(f.tap.faults, i, i+1)
		close(f.lifted)
	}
}

// Met returns the request that the fault has hit, or nil.
func (f *Fault) Met() *record.Request {
	f.tap.mu.Lock()
	defer f.tap.mu.Unlock()
	return f.met
}

// Hit reports whether the fault has touched any request or watch.
func (f *Fault) Hit() bool {
	f.tap.mu.Lock()
	defer f.tap.mu.Unlock()
	return f.hit
}

// FaultActive reports whether some actor is being kept from seeing or doing something.
func (t *Tap) FaultActive() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.ContainsFunc(t.faults, func(f *Fault) bool { return f.Do.Lasts() && (f.Do != matrix.Pause || f.met != nil) })
}

// meet returns the fault that hits a request, if one does, and notes it on the request.
func (t *Tap) meet(request *record.Request) *Fault {
	t.mu.Lock()
	defer t.mu.Unlock()
	// A leader that cannot renew its Lease rightly exits, which would then count as a crash of its own.
	if partition := t.inForce(request.Actor, matrix.Partition, ""); partition != nil && !isElection(*request) {
		request.Fault, partition.hit = matrix.Partition, true
		return partition
	}
	// Events that only an expectation's about has brought in meet only a fault that names their kind.
	implicit := slices.ContainsFunc(t.kinds, func(kind matrix.Kind) bool { return kind.Implicit && kind.Kind == request.Kind })
	var chosen *Fault
	for _, fault := range t.faults {
		if !fault.Do.OnRequest() || fault.met != nil || !fault.selects(request) || (implicit && fault.Kind == "") {
			continue
		}
		fault.matched++
		if fault.matched >= fault.Nth && chosen == nil {
			request.Fault = fault.Do
			met := *request
			chosen, fault.met, fault.hit = fault, &met, true
		}
	}
	return chosen
}

func (f *Fault) selects(request *record.Request) bool {
	if request.Actor != f.Actor || request.Kind == "" || request.Verb == record.VerbWatch || request.DryRun || (f.Kind != "" && f.Kind != request.Kind) {
		return false
	}
	switch f.Verb {
	case "":
		return request.Writes()
	case "read":
		return !request.Writes()
	case "status":
		return request.Writes() && request.Subresource == "status"
	}
	return (request.Verb == f.Verb || (request.ServerSide && f.Verb == record.VerbCreate)) && request.Subresource != "status"
}

func (t *Tap) hold(actor, kind string) *Fault { return t.inForce(actor, matrix.HoldWatch, kind) }

func (t *Tap) inForce(actor string, effect matrix.Effect, kind string) *Fault {
	for _, fault := range t.faults {
		if fault.Actor == actor && fault.Do == effect && fault.Kind == kind {
			return fault
		}
	}
	return nil
}
