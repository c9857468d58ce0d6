package placer

import (
	"context"
	"fmt"
	"maps"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetproof/fleetproof/internal/loop"
)

// unseenWrites holds the writes to Works, snapshots, runs and evictions that the caches do not show yet. A placement
// that has any waits for their events, because a budget must not be worked out from before them.
type unseenWrites struct {
	mu     sync.Mutex
	writes map[string]unseenWrite
}

type unseenWrite struct {
	owner key
	// replaces is the resourceVersion before the write.
	replaces string
}

func identify(o client.Object) string {
	kind := "Work"
	if snapshot, is := o.(object); is {
		kind = snapshot.GetKind()
	}
	return fmt.Sprint(kind, " ", client.ObjectKeyFromObject(o))
}

func (u *unseenWrites) update(change func()) {
	u.mu.Lock()
	defer u.mu.Unlock()
	change()
}

// saw is told of each event.
func (u *unseenWrites) saw(o client.Object) {
	u.update(func() {
		if id := identify(o); u.writes[id].replaces != o.GetResourceVersion() {
			delete(u.writes, id)
		}
	})
}

func (u *unseenWrites) any(owner key) (found bool) {
	u.update(func() {
		for write := range maps.Values(u.writes) {
			found = found || write.owner == owner
		}
	})
	return found
}

// during notes a write while it is sent, and keeps the note if it has changed the object.
func (u *unseenWrites) during(o client.Object, write func() (changed bool, err error)) error {
	id := identify(o)
	u.update(func() { u.writes[id] = unseenWrite{ownerOf(o), o.GetResourceVersion()} })
	changed, err := write()
	if !changed || err != nil {
		u.update(func() { delete(u.writes, id) })
	}
	return err
}

func (p *placer) create(ctx context.Context, o client.Object) error {
	return p.unseen.during(o, func() (bool, error) {
		err := p.loop.Client.Create(ctx, o)
		return o.GetResourceVersion() != "", err
	})
}

func update[T client.Object](ctx context.Context, p *placer, o T, change func(T)) error {
	return p.unseen.during(o, func() (bool, error) {
		written, err := loop.Patch(ctx, p.loop.Client, o, change)
		return written.GetResourceVersion() != o.GetResourceVersion(), err
	})
}

func patchStatus[T any](ctx context.Context, p *placer, stored object, status *T) (changed bool, err error) {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(status)
	if err != nil {
		return false, err
	}
	written, err := loop.PatchStatus(ctx, p.loop.Client, stored, func(o object) { o.Object["status"] = fields })
	return written.GetResourceVersion() != stored.GetResourceVersion(), err
}

// updateStatus is for a run or an eviction, which must not be acted on twice.
func updateStatus[T any](ctx context.Context, p *placer, stored object, status *T) error {
	return client.IgnoreNotFound(p.unseen.during(stored, func() (bool, error) { return patchStatus(ctx, p, stored, status) }))
}

// remove deletes only the version that the cache has, so that it is refused if the decision was out of date.
func (p *placer) remove(ctx context.Context, o client.Object) error {
	if o.GetDeletionTimestamp() != nil {
		return nil
	}
	return p.unseen.during(o, func() (bool, error) {
		err := p.loop.Client.Delete(ctx, o.DeepCopyObject().(client.Object), client.Preconditions{ResourceVersion: ptr.To(o.GetResourceVersion())})
		return !apierrors.IsNotFound(err), client.IgnoreNotFound(err)
	})
}
