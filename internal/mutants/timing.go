package main

import (
	"context"
	"crypto/sha256"
	"net/http"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fleetproof/fleetproof/internal/fakecmd"
)

// slowness is far more than the silence that counts as rest for a subject that has not been seen to be slow.
const slowness = 600 * time.Millisecond

// after acts only after a silence.
func after(silence time.Duration, act func(event) bool) func(event) bool {
	return func(e event) bool {
		<-time.After(silence)
		return act(e)
	}
}

// computes keeps a core busy, with no request and nothing in a work queue.
func computes(duration time.Duration) bool {
	var sum [sha256.Size]byte
	for began := time.Now(); time.Since(began) < duration; {
		sum = sha256.Sum256(sum[:])
	}
	return true
}

// multiplies makes copies of an object until it is stopped.
func multiplies(e event) bool {
	twin := &unstructured.Unstructured{Object: object{"apiVersion": e.GetAPIVersion(), "kind": e.GetKind(), "spec": e.Object["spec"]}}
	twin.SetGenerateName("twin-")
	for {
		if _, err := e.client.Resource(clusters).Create(e.ctx, twin, metav1.CreateOptions{}); err != nil {
			return true
		}
	}
}

// retryingLate sends a refused request once more, changed, after a backoff. The fake has moved on by then, so its work queue is empty.
// What it writes during the backoff has no effect, as a controller that backs off writes nothing.
func retryingLate(selected requests, backoff time.Duration, change func(object)) fakecmd.Interpose {
	var backingOff atomic.Bool
	return intercepting(selected.has, func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
		if backingOff.Load() {
			return next.RoundTrip(dryRun(r))
		}
		response, err := next.RoundTrip(r)
		if err != nil || response.StatusCode/100 == 2 {
			return response, err
		}
		again, err := changedCopy(r, change)
		backingOff.Store(true)
		sendAfter(backoff, again, next, func() { backingOff.Store(false) })
		return response, err
	})
}

// answeringLate holds back the selected requests until none has come for a silence, and then sends the last. Timing from the
// first would make the silence shorter on a busy machine.
func answeringLate(selected requests, silence time.Duration) fakecmd.Interpose {
	var held atomic.Pointer[time.Timer]
	var sent atomic.Bool
	return intercepting(selected.has, func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
		if sent.Load() {
			return next.RoundTrip(r)
		}
		// The object may change during the silence.
		again, err := changedCopy(r, unset("metadata", "resourceVersion"))
		if err != nil {
			return nil, err
		}
		response, err := next.RoundTrip(dryRun(r))
		if earlier := held.Swap(sendAfter(silence, again, next, func() { sent.Store(true) })); earlier != nil {
			earlier.Stop()
		}
		return response, err
	})
}

// changedCopy returns a request that outlives r, with a changed body.
func changedCopy(r *http.Request, change func(object)) (again *http.Request, err error) {
	again = r.Clone(context.WithoutCancel(r.Context()))
	if again.Body, err = r.GetBody(); err == nil {
		err = changeBody(again, change)
	}
	return again, err
}

func sendAfter(silence time.Duration, r *http.Request, next http.RoundTripper, then func()) *time.Timer {
	return time.AfterFunc(silence, func() {
		defer then()
		if response, err := next.RoundTrip(r); err == nil {
			_ = response.Body.Close()
		}
	})
}

func dryRun(r *http.Request) *http.Request {
	r = r.Clone(r.Context())
	r.URL.RawQuery = "dryRun=All"
	return r
}
