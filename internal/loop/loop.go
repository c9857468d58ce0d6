// Package loop is the controller under every fake: informers, one queue and one worker.
// It starts in milliseconds, where a controller-runtime manager polls for a tenth of a second.
package loop

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetproof/fleetproof/fakes"
)

// Reconciler brings one key into line. A positive duration asks for another call after that long.
type Reconciler[K comparable] func(ctx context.Context, key K) (time.Duration, error)

// Loop is a controller that has not started yet.
type Loop[K comparable] struct {
	// Client reads from the API server, never from a cache.
	Client client.WithWatch

	queue     workqueue.TypedRateLimitingInterface[K]
	informers []informer
	running   sync.WaitGroup
	working   atomic.Bool
	done      chan struct{}
	// enqueued holds when each key in the queue was last put there, and asked that of the key being reconciled.
	enqueued sync.Map
	asked    time.Time
}

// New returns a loop with no watches. more is as for NewClient.
func New[K comparable](config *rest.Config, more ...meta.RESTMapping) (*Loop[K], error) {
	c, err := NewClient(config, more...)
	if err != nil {
		return nil, err
	}
	backoff := workqueue.NewTypedItemExponentialFailureRateLimiter[K](5*time.Millisecond, time.Second)
	return &Loop[K]{Client: c, queue: workqueue.NewTypedRateLimitingQueue(backoff), done: make(chan struct{})}, nil
}

// Enqueue asks for a key to be reconciled.
func (l *Loop[K]) Enqueue(key K) {
	l.enqueued.Store(key, time.Now())
	l.queue.Add(key)
}

// Asked is when the key that is being reconciled was last enqueued, or else when its pass began. Only the reconciler may call it.
func (l *Loop[K]) Asked() time.Time { return l.asked }

// Idle reports whether no key is queued or being reconciled.
func (l *Loop[K]) Idle() bool { return l.queue.Len() == 0 && !l.working.Load() }

// Done is closed when the loop has stopped.
func (l *Loop[K]) Done() <-chan struct{} { return l.done }

// Start fills the caches and starts the worker. It fails if a watched kind cannot be listed.
func (l *Loop[K]) Start(ctx context.Context, reconcile Reconciler[K]) (fakes.Fake, error) {
	log := logr.FromContextOrDiscard(ctx)
	// Without a logger in the context, client-go would write to the process's standard error.
	ctx, stop := context.WithCancel(logr.NewContext(ctx, log))
	context.AfterFunc(ctx, l.queue.ShutDown)

	if err := runInformers(ctx, &l.running, l.informers...); err != nil {
		stop()
		l.running.Wait()
		return nil, err
	}
	go func() {
		defer close(l.done)
		l.work(ctx, log, reconcile)
		stop()
		l.running.Wait()
	}()
	return l, nil
}

func (l *Loop[K]) work(ctx context.Context, log logr.Logger, reconcile Reconciler[K]) {
	for {
		key, shutDown := l.queue.Get()
		if shutDown || ctx.Err() != nil {
			return
		}
		l.working.Store(true)
		l.asked = time.Now()
		if at, enqueued := l.enqueued.LoadAndDelete(key); enqueued {
			l.asked = at.(time.Time)
		}
		if again, err := reconcile(ctx, key); err != nil {
			log.Error(err, "reconcile failed", "key", key)
			l.queue.AddRateLimited(key)
		} else {
			l.queue.Forget(key)
			if again > 0 {
				l.queue.AddAfter(key, again)
			}
		}
		l.queue.Done(key)
		l.working.Store(false)
	}
}
