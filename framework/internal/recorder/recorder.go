// Package recorder watches one cluster directly, and keeps every version of the contract's kinds.
package recorder

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/tap"
	"github.com/fleetproof/fleetproof/matrix"
)

// Recorder holds the history of one cluster. Objects that were there when it started, or that are not the run's, are not part of it.
type Recorder struct {
	client   dynamic.Interface
	metadata metadata.Interface
	tap      *tap.Tap
	kinds    []matrix.Kind
	lifetime context.Context //nolint:containedctx // It is the span of the watches, some of which begin later.
	stop     context.CancelFunc

	mu       sync.Mutex
	followed map[string]bool
	foreign  map[types.UID]bool
	live     map[types.UID]*unstructured.Unstructured
	managers map[types.UID][]metav1.ManagedFieldsEntry
	removed  map[types.UID]uint64
	// older holds the objects that were there at the start and that actors can reach, and olderVersions their changes since Reset.
	older         map[types.UID]*unstructured.Unstructured
	olderVersions []history.Version
	// views holds one for each cell's token, and under "" the view of everything.
	views    map[string]*View
	progress map[string]Progress
	// drained is how many of the tap's requests the history is known to hold.
	drained int
	broken  error
	changed chan struct{}
	// renew is closed to end the present watches.
	renew chan struct{}
}

// Progress is how far the watch on one kind has come.
type Progress struct {
	// Revision is that of the last event. Significant leaves out heartbeats, and At is when it came.
	Revision, Significant uint64
	At                    time.Time
}

// Start lists and watches each kind that is not transient, and empties the tap's log.
func Start(ctx context.Context, admin *rest.Config, from *tap.Tap, kinds []matrix.Kind) (r *Recorder, err error) {
	r = &Recorder{
		tap: from, kinds: kinds, changed: make(chan struct{}), renew: make(chan struct{}), progress: map[string]Progress{}, followed: map[string]bool{},
		foreign: map[types.UID]bool{}, live: map[types.UID]*unstructured.Unstructured{}, removed: map[types.UID]uint64{},
		managers: map[types.UID][]metav1.ManagedFieldsEntry{}, older: map[types.UID]*unstructured.Unstructured{},
	}
	r.views = map[string]*View{"": r.newView()}
	if r.client, err = dynamic.NewForConfig(admin); err != nil {
		return nil, err
	}
	r.metadata = metadata.NewForConfigOrDie(admin)
	r.lifetime, r.stop = context.WithCancel(context.WithoutCancel(ctx))
	from.Reset()
	var following errgroup.Group
	for _, kind := range kinds {
		if !kind.Transient {
			following.Go(func() error { return r.follow(ctx, kind) })
		}
	}
	if err := following.Wait(); err != nil {
		r.stop()
		return nil, err
	}
	return r, nil
}

// Stop ends the watches.
func (r *Recorder) Stop() { r.stop() }

func (r *Recorder) update(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
	close(r.changed)
	r.changed = make(chan struct{})
}

// Revision returns an object's resourceVersion as a number.
func Revision(object interface{ GetResourceVersion() string }) uint64 {
	revision, _ := strconv.ParseUint(object.GetResourceVersion(), 10, 64)
	return revision
}

func (r *Recorder) add(kind matrix.Kind, event watch.EventType, object *unstructured.Unstructured) {
	uid, fields := object.GetUID(), object.GetManagedFields()
	ours := event != watch.Bookmark && r.tap.Owns(r.lifetime, string(uid), fields)
	object.SetManagedFields(nil)
	r.update(func() {
		progress := r.progress[kind.Kind]
		defer func() { r.progress[kind.Kind] = progress }()
		if event == watch.Bookmark {
			return
		}
		progress.Revision = Revision(object)
		if event == watch.Added && isTheServersOwn(object, fields) {
			r.foreign[uid], r.older[uid] = true, object
			return
		}
		if r.foreign[uid] = r.foreign[uid] || !ours; r.foreign[uid] {
			r.addOlder(kind, event, object)
			return
		}
		delete(r.foreign, uid)
		version := history.Version{
			Kind: kind.Kind, Change: history.Updated, Object: object, Previous: r.live[uid], Revision: progress.Revision, At: time.Now(),
			Manager: lastManager(r.managers[uid], fields),
		}
		r.live[uid], r.managers[uid] = object, fields
		if event == watch.Deleted {
			version.Change, r.removed[uid] = history.Removed, version.Revision
			delete(r.live, uid)
			delete(r.managers, uid)
		} else if version.Previous == nil {
			version.Change = history.Created
		}
		if version.Heartbeat = isHeartbeat(kind, version); !version.Heartbeat {
			progress.Significant, progress.At = version.Revision, version.At
		}
		r.show(version, !version.Heartbeat)
	})
}

func (r *Recorder) addOlder(kind matrix.Kind, event watch.EventType, object *unstructured.Unstructured) {
	uid := object.GetUID()
	version := history.Version{Kind: kind.Kind, Change: history.Updated, Object: object, Previous: r.older[uid], Revision: Revision(object), At: time.Now()}
	if version.Previous == nil {
		return
	}
	if r.older[uid] = object; event == watch.Deleted {
		version.Change, r.removed[uid] = history.Removed, version.Revision
	}
	r.olderVersions = append(r.olderVersions, version)
}

// Err says why the history can no longer be trusted, if it cannot.
func (r *Recorder) Err() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.broken
}

// Progress returns how far each kind's watch has come.
func (r *Recorder) Progress() map[string]Progress {
	r.mu.Lock()
	defer r.mu.Unlock()
	return maps.Clone(r.progress)
}

// Latest is the revision of the last event of any kind.
func (r *Recorder) Latest() (revision uint64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, progress := range r.progress {
		revision = max(revision, progress.Revision)
	}
	return revision
}

func isOf(kind matrix.Kind, object *unstructured.Unstructured) bool {
	return kind.GroupVersionKind() == object.GroupVersionKind()
}

// Live returns the objects that exist, in the contract's order of kinds and then by name.
func (r *Recorder) Live() []*unstructured.Unstructured {
	r.mu.Lock()
	defer r.mu.Unlock()
	rank := func(object *unstructured.Unstructured) int {
		return slices.IndexFunc(r.kinds, func(kind matrix.Kind) bool { return isOf(kind, object) })
	}
	return slices.SortedFunc(maps.Values(r.live), func(a, b *unstructured.Unstructured) int {
		return cmp.Or(rank(a)-rank(b), cmp.Compare(history.Describe(a), history.Describe(b)))
	})
}
