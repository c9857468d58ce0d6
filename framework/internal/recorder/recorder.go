// Package recorder watches one cluster directly, and keeps every version of the contract's kinds.
package recorder

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/utils/ptr"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/matrix"
)

// watchSeconds outlasts any run, because a watch that ends may have missed something.
const watchSeconds = 30 * 24 * 60 * 60

// Recorder holds the history of one cluster. Objects that were there when it started are not part of it.
type Recorder struct {
	client dynamic.Interface
	kinds  []matrix.Kind
	stop   context.CancelFunc

	mu       sync.Mutex
	foreign  map[types.UID]bool
	live     map[types.UID]*unstructured.Unstructured
	removed  map[types.UID]uint64
	versions []history.Version
	rests    []history.Rest
	progress map[string]Progress
	broken   error
	changed  chan struct{}
}

// Progress is how far the watch on one kind has come.
type Progress struct {
	// Revision is that of the last event. Significant leaves out heartbeats, and At is when it came.
	Revision, Significant uint64
	At                    time.Time
}

// Start lists and watches each kind.
func Start(ctx context.Context, client dynamic.Interface, kinds []matrix.Kind) (*Recorder, error) {
	watching, stop := context.WithCancel(context.WithoutCancel(ctx))
	r := &Recorder{
		client: client, kinds: kinds, stop: stop, changed: make(chan struct{}), progress: map[string]Progress{},
		foreign: map[types.UID]bool{}, live: map[types.UID]*unstructured.Unstructured{}, removed: map[types.UID]uint64{},
	}
	watchers := make([]watch.Interface, len(kinds))
	for i, kind := range kinds {
		api := client.Resource(kind.GroupVersionResource())
		list, err := api.List(ctx, metav1.ListOptions{})
		if err == nil {
			watchers[i], err = api.Watch(watching, metav1.ListOptions{ResourceVersion: list.GetResourceVersion(), TimeoutSeconds: ptr.To[int64](watchSeconds)})
		}
		if err != nil {
			stop()
			return nil, fmt.Errorf("watch %s: %w", kind.Kind, err)
		}
		for _, object := range list.Items {
			r.foreign[object.GetUID()] = true
		}
	}
	for i, kind := range kinds {
		go r.follow(kind, watchers[i])
	}
	return r, nil
}

// Stop ends the watches.
func (r *Recorder) Stop() { r.stop() }

func (r *Recorder) follow(kind matrix.Kind, watcher watch.Interface) {
	defer watcher.Stop()
	cause := errors.New("the API server closed it")
	for event := range watcher.ResultChan() {
		object, isObject := event.Object.(*unstructured.Unstructured)
		if event.Type == watch.Error || !isObject {
			cause = apierrors.FromObject(event.Object)
			break
		}
		r.update(func() { r.record(kind, event.Type, object) })
	}
	r.update(func() { r.broken = cmp.Or(r.broken, fmt.Errorf("the watch on %s broke: %w", kind.Kind, cause)) })
}

func (r *Recorder) update(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
	close(r.changed)
	r.changed = make(chan struct{})
}

// Revision returns an object's resourceVersion as a number.
func Revision(object *unstructured.Unstructured) uint64 {
	revision, _ := strconv.ParseUint(object.GetResourceVersion(), 10, 64)
	return revision
}

func (r *Recorder) record(kind matrix.Kind, event watch.EventType, object *unstructured.Unstructured) {
	uid := object.GetUID()
	object.SetManagedFields(nil)
	version := history.Version{Kind: kind.Kind, Change: history.Updated, Object: object, Previous: r.live[uid], Revision: Revision(object), At: time.Now()}
	if event == watch.Deleted {
		version.Change, r.removed[uid] = history.Removed, version.Revision
	} else if version.Previous == nil {
		version.Change = history.Created
	}
	progress := r.progress[kind.Kind]
	progress.Revision = version.Revision
	if !r.foreign[uid] && !isHeartbeat(kind, version) {
		progress.Significant, progress.At = version.Revision, version.At
	}
	r.progress[kind.Kind] = progress
	if r.foreign[uid] {
		return
	}
	r.live[uid] = object
	if event == watch.Deleted {
		delete(r.live, uid)
	}
	// Watches of different kinds overtake each other, but never by much.
	i := len(r.versions)
	for i > 0 && r.versions[i-1].Revision > version.Revision {
		i--
	}
	r.versions = slices.Insert(r.versions, i, version)
}

func isHeartbeat(kind matrix.Kind, version history.Version) bool {
	return len(kind.Heartbeats) > 0 && version.Change == history.Updated && !version.Deletes() &&
		!slices.ContainsFunc(version.Edits(), func(edit history.Edit) bool { return !slices.Contains(kind.Heartbeats, edit.Path[len(edit.Path)-1]) })
}

// Changed is closed at the next event.
func (r *Recorder) Changed() <-chan struct{} {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.changed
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
	for _, progress := range r.Progress() {
		revision = max(revision, progress.Revision)
	}
	return revision
}

// Rest records that every actor has finished with the history up to a revision.
func (r *Recorder) Rest(rest history.Rest) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.rests = append(r.rests, rest)
}

// Reset starts a new history. It keeps that of any object that is still live, so that no version lacks its past.
func (r *Recorder) Reset() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.versions, r.rests = slices.DeleteFunc(r.versions, func(version history.Version) bool { return r.live[version.Object.GetUID()] == nil }), nil
	clear(r.removed)
}

// Live returns the objects that exist, in the contract's order of kinds and then by name.
func (r *Recorder) Live() []*unstructured.Unstructured {
	r.mu.Lock()
	defer r.mu.Unlock()
	rank := func(object *unstructured.Unstructured) int {
		return slices.IndexFunc(r.kinds, func(kind matrix.Kind) bool { return kind.Kind == object.GetKind() })
	}
	return slices.SortedFunc(maps.Values(r.live), func(a, b *unstructured.Unstructured) int {
		return cmp.Or(rank(a)-rank(b), cmp.Compare(history.Describe(a), history.Describe(b)))
	})
}

// Versions returns the versions of one kind, without authors.
func (r *Recorder) Versions(kind string) []history.Version {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(r.versions), func(version history.Version) bool { return version.Kind != kind })
}
