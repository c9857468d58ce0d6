package tap

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"time"

	"k8s.io/client-go/rest"

	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/matrix"
)

// Actor is one client of the tap, with its own token.
type Actor struct {
	Name string

	// Kill ends the actor's process, for the effect Crash. Set it before handing out the token.
	Kill func()
	// ServiceAccount is the NAMESPACE/NAME whose rights the actor has, and Forbidden is told of each
	// request that those do not cover. Set them before handing out the token.
	ServiceAccount string
	Forbidden      func(request string)
	// Admit, if set, is asked before each request but a watch, and returns why it is refused, or "".
	// Wrote, if set, is told of each write that has ended. Set them before handing out the token.
	Admit func(record.Request) string
	Wrote func(record.Request)
	// Mutant, if set, changes what the actor sends and sees. Set it before handing out the token.
	Mutant *Mutant

	tap      *Tap
	token    string
	lifetime context.Context //nolint:containedctx // It is the actor's own span, which its requests are tied to.
	end      context.CancelFunc

	activity Activity
	watches  []*watch
	lists    map[string][]time.Time
	owed     map[string]bool
	// failures counts for each cell apart, since one's retries do not slow another's.
	failures map[string]int
	// refused holds the refusals about each object, until they have been made good.
	refused map[target]refusal
	leases  map[string]Lease
}

// target is what a request is about.
type target struct{ resource, namespace, name string }

// refusal is the first request about an object that was refused, and the streak that it began.
type refusal struct {
	record.Request
	streak Streak
}

// Streak is the requests about one object that have been refused in a row.
type Streak struct {
	Length int
	Last   time.Time
}

// Activity is what an actor has been doing, leaving out discovery, leases, events and bookmarks.
type Activity struct {
	// Reading and Writing count the requests in flight.
	Reading, Writing int
	// LastRead is when a get or a list last ended. LastOther covers writes and delivered events,
	// except those that could be heartbeats: the recorder knows which are.
	LastRead, LastOther time.Time
	// LastUnrecorded covers only what no history shows: writes to other kinds, and injected faults.
	LastUnrecorded time.Time
	// Failures counts the requests that the actor may retry, since ForgetFailures.
	Failures    int
	LastFailure time.Time
	// RetryAfter is when the actor was told to come back.
	RetryAfter time.Time
	// LastRefusal is the latest refusal that the actor has not come back to. Meeting the same one again does not renew it.
	LastRefusal time.Time
	// Streaks has one entry for each object with such a refusal.
	Streaks []Streak

	// Watches holds the open watches on the contract's kinds.
	Watches []Watch
	// Lists holds, for each of the contract's kinds, when its last three lists began.
	Lists map[string][]time.Time
	// Owed names the kinds whose watch a fault has closed, and that are not watched again yet.
	Owed []string
	// Stalled is true while a partition or a paused request keeps the actor from finishing its work.
	Stalled bool
}

// Watch is the state of one open watch.
type Watch struct {
	Kind string
	// Delivered is the latest revision that the actor was sent.
	Delivered uint64
	// Partial is true when the watch is not meant to deliver every event, or is being held.
	Partial bool
}

// Config returns how the actor reaches the tap.
func (a *Actor) Config() *rest.Config {
	return &rest.Config{
		Host: a.tap.url, BearerToken: a.token, TLSClientConfig: rest.TLSClientConfig{CAData: a.tap.authority},
		QPS: -1, WarningHandlerWithContext: rest.NoWarnings{},
	}
}

// Leave revokes the actor's token and ends its requests.
func (a *Actor) Leave() {
	a.end()
	a.tap.mu.Lock()
	defer a.tap.mu.Unlock()
	delete(a.tap.actors, a.token)
}

// Activity returns the actor's present state.
func (a *Actor) Activity() Activity {
	a.tap.mu.Lock()
	defer a.tap.mu.Unlock()
	activity := a.activity
	activity.Lists, activity.Owed = maps.Clone(a.lists), slices.Sorted(maps.Keys(a.owed))
	for _, first := range a.refused {
		if activity.Streaks = append(activity.Streaks, first.streak); first.Finished.After(activity.LastRefusal) {
			activity.LastRefusal = first.Finished
		}
	}
	for _, w := range a.watches {
		if w.Kind != "" {
			activity.Watches = append(activity.Watches, Watch{w.Kind, w.Delivered, w.Partial || a.tap.hold(a.Name, w.Kind) != nil})
		}
	}
	activity.Stalled = slices.ContainsFunc(a.tap.faults, func(f *Fault) bool {
		return f.Actor == a.Name && (f.Do == matrix.Partition || (f.Do == matrix.Pause && f.met != nil))
	})
	return activity
}

// ForgetFailures records that the actor has had the time to retry.
func (a *Actor) ForgetFailures() {
	a.tap.mu.Lock()
	defer a.tap.mu.Unlock()
	a.activity.Failures = 0
	clear(a.failures)
}

// begin counts a request as in flight. The function that it returns logs the request as it is by then.
func (a *Actor) begin(request *record.Request) (finish func()) {
	if isBackground(*request) {
		return func() {}
	}
	t, finished, inFlight := a.tap, make(chan struct{}), &a.activity.Reading
	if request.Writes() {
		inFlight = &a.activity.Writing
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	*inFlight++
	for _, w := range a.watches {
		if w.Kind == request.Kind {
			request.Delivered = max(request.Delivered, w.Delivered)
		}
	}
	if request.Kind != "" && request.Writes() {
		t.writing[request] = finished
	}
	about := target{request.Resource.Resource, request.Namespace, request.Name}
	return func() {
		if request.Finished = time.Now(); a.Wrote != nil && request.Writes() {
			a.Wrote(*request)
		}
		t.mu.Lock()
		defer t.mu.Unlock()
		*inFlight--
		a.note(about, *request)
		a.noteRefusal(about, *request)
		if t.guard != nil && request.Status == http.StatusCreated && request.UID != "" {
			t.guard.ours[request.UID] = true
		}
		if request.Writes() || request.Failed() {
			t.requests = append(t.requests, *request)
		}
		delete(t.writing, request)
		close(finished)
	}
}

// RepeatedFailures is how many failures it takes before they, and not a lost race, explain a busy actor.
const RepeatedFailures = 3

func (a *Actor) note(about target, request record.Request) {
	now := time.Now()
	if request.Fault != "" || (request.Kind == "" && request.Applied()) {
		a.activity.LastUnrecorded = now
	}
	switch {
	case request.Failed():
		cell := matrix.TokenOf(request.Namespace, request.Name)
		// Some programs make sure of an object by creating it on every pass. That is no backoff that grows.
		ensures := request.Verb == record.VerbCreate && request.Status == http.StatusConflict && a.refused[about].Status == request.Status
		if !ensures || a.failures[cell] < RepeatedFailures {
			a.failures[cell]++
		}
		a.activity.Failures = max(a.activity.Failures, a.failures[cell])
		a.activity.LastFailure, a.activity.LastOther = now, now
		if request.Status == http.StatusTooManyRequests {
			a.activity.RetryAfter = now.Add(time.Second)
		}
	case !request.Writes():
		a.activity.LastRead = now
		if earlier := a.lists[request.Kind]; request.Verb == record.VerbList && request.Kind != "" {
			a.lists[request.Kind] = append(slices.Clone(earlier[max(len(earlier)-2, 0):]), request.Started)
		}
	case !a.tap.hasHeartbeats(request.Kind):
		a.activity.LastOther = now
	}
}

// noteRefusal leaves out a write to an object that is gone, since there is nothing left to try it on.
func (a *Actor) noteRefusal(about target, request record.Request) {
	switch first, again := a.refused[about]; {
	case request.Status == http.StatusNotFound && request.Verb != record.VerbCreate:
		delete(a.refused, about)
	case again && !request.Failed() && !makesGood(request, first.Request):
	case !request.Failed():
		delete(a.refused, about)
	case again:
		a.refused[about] = refusal{first.Request, Streak{first.streak.Length + 1, request.Finished}}
	case request.Writes() || request.Status >= http.StatusTooManyRequests:
		a.refused[about] = refusal{request, Streak{1, request.Finished}}
	}
}

// makesGood reports whether a request that succeeded can be the retry of one that was refused, or leaves no need for one.
func makesGood(request, refused record.Request) bool {
	return !refused.Writes() || (request.Writes() && request.DryRun == refused.DryRun && (request.Subresource == refused.Subresource || request.Verb == record.VerbDelete || request.Removed))
}
