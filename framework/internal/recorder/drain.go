package recorder

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/matrix"
)

const drainTimeout = 30 * time.Second

// await returns once caughtUp, which runs under the lock, is true.
func (r *Recorder) await(ctx context.Context, caughtUp func() bool) error {
	ctx, cancel := context.WithTimeoutCause(ctx, drainTimeout, errors.New("the harness's watch is missing a write"))
	defer cancel()
	for {
		r.mu.Lock()
		done, broken, changed := caughtUp(), r.broken, r.changed
		r.mu.Unlock()
		if done || broken != nil {
			return broken
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// Drain waits until the history holds every write that the tap has passed on, and returns the tap's log.
func (r *Recorder) Drain(ctx context.Context) ([]record.Request, error) {
	requests, err := r.tap.Requests(ctx)
	if err != nil {
		return nil, err
	}
	return requests, r.await(ctx, func() bool {
		for r.drained < len(requests) && r.holds(requests[r.drained]) {
			r.drained++
		}
		return r.drained >= len(requests)
	})
}

func (r *Recorder) holds(request record.Request) bool {
	uid := types.UID(request.UID)
	if !request.Applied() || uid == "" || (r.foreign[uid] && r.older[uid] == nil) || !r.followed[request.Kind] {
		return true
	}
	return r.progress[request.Kind].Revision >= request.Revision && (!request.Removed || r.removed[uid] != 0)
}

// Confirm lists every kind and waits until the history agrees, which covers writes that bypass the tap.
func (r *Recorder) Confirm(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, kind := range r.kinds {
		if !r.follows(kind.Kind) {
			continue
		}
		group.Go(func() error {
			list, err := r.metadata.Resource(kind.GroupVersionResource()).List(ctx, metav1.ListOptions{})
			if kind.Transient && apierrors.IsNotFound(err) {
				return r.await(ctx, func() bool { return !r.followed[kind.Kind] })
			} else if err != nil {
				return fmt.Errorf("list %s: %w", kind.Kind, err)
			}
			return r.await(ctx, func() bool { return r.agrees(kind, list) })
		})
	}
	return cmp.Or(group.Wait(), r.Err())
}

func (r *Recorder) agrees(kind matrix.Kind, list *metav1.PartialObjectMetadataList) bool {
	listed := map[types.UID]bool{}
	for i := range list.Items {
		object := &list.Items[i]
		listed[object.UID] = true
		if !r.foreign[object.UID] && Revision(object) > r.progress[kind.Kind].Revision {
			return false
		}
	}
	for uid, object := range r.live {
		if isOf(kind, object) && !listed[uid] && Revision(object) <= Revision(list) {
			return false
		}
	}
	return true
}

// Position returns the revision at which a drained write took effect.
func (r *Recorder) Position(write record.Request) uint64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	if write.Removed {
		return r.removed[types.UID(write.UID)]
	}
	return write.Revision
}

// History returns the history so far, with an author for each version, and the tap's log.
func (v *View) History(ctx context.Context) (record.Cluster, error) {
	r := v.recorder
	// Every write up to this revision has begun, so once those are drained there are no holes.
	if _, err := r.Drain(ctx); err != nil {
		return record.Cluster{}, err
	}
	until := r.Latest()
	requests, err := r.Drain(ctx)
	if err != nil {
		return record.Cluster{}, err
	}
	later := func(version history.Version) bool { return version.Revision > until }
	r.mu.Lock()
	cluster := record.Cluster{Requests: requests, Versions: slices.DeleteFunc(slices.Clone(v.versions), later), Older: slices.DeleteFunc(slices.Clone(r.olderVersions), later)}
	r.mu.Unlock()
	attribute(cluster.Versions, requests)
	attribute(cluster.Older, requests)
	return cluster, nil
}
