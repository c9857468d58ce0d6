package recorder

import (
	"slices"
	"time"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/matrix"
)

// View is the part of a history that one cell sees: the objects with its token in their names, and those with none.
type View struct {
	recorder *Recorder
	versions []history.Version
	byKind   map[string][]history.Version
	changed  chan struct{}
	// lastChange is when the last version came that was no heartbeat.
	lastChange time.Time
}

func (r *Recorder) newView() *View {
	return &View{recorder: r, byKind: map[string][]history.Version{}, changed: make(chan struct{})}
}

// Reset starts a new history, with a view for each token, and empties the tap's log.
// It keeps the past of any object that is still live, so that no version lacks one.
func (r *Recorder) Reset(tokens ...string) {
	r.tap.Reset()
	r.mu.Lock()
	defer r.mu.Unlock()
	earlier := r.views[""].versions
	r.views, r.drained = map[string]*View{"": r.newView()}, 0
	for _, token := range tokens {
		r.views[token] = r.newView()
	}
	for _, version := range earlier {
		if r.live[version.Object.GetUID()] != nil {
			r.show(version, false)
		}
	}
	clear(r.removed)
	r.olderVersions = nil
}

// View returns the view of a token that was given to Reset, or for "" that of everything.
func (r *Recorder) View(token string) *View {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.views[token]
}

func (r *Recorder) show(version history.Version, significant bool) {
	owner := matrix.TokenOf(version.Object.GetNamespace(), version.Object.GetName())
	for token, view := range r.views {
		if token == "" || owner == "" || token == owner {
			view.add(version, significant)
		}
	}
}

func (v *View) add(version history.Version, significant bool) {
	// Watches of different kinds overtake each other, but never by much.
	i := len(v.versions)
	for i > 0 && v.versions[i-1].Revision > version.Revision {
		i--
	}
	v.versions, v.byKind[version.Kind] = slices.Insert(v.versions, i, version), append(v.byKind[version.Kind], version)
	if significant {
		v.lastChange = version.At
	}
	close(v.changed)
	v.changed = make(chan struct{})
}

// Changed is closed at the view's next version.
func (v *View) Changed() <-chan struct{} {
	v.recorder.mu.Lock()
	defer v.recorder.mu.Unlock()
	return v.changed
}

// LastChange is when the view last changed by more than a heartbeat.
func (v *View) LastChange() time.Time {
	v.recorder.mu.Lock()
	defer v.recorder.mu.Unlock()
	return v.lastChange
}

// Len counts the view's versions.
func (v *View) Len() int {
	v.recorder.mu.Lock()
	defer v.recorder.mu.Unlock()
	return len(v.versions)
}

// Versions returns the versions of one kind, without authors. The caller must not change them.
func (v *View) Versions(kind string) []history.Version {
	v.recorder.mu.Lock()
	defer v.recorder.mu.Unlock()
	return slices.Clip(v.byKind[kind])
}

// Until returns the revision up to which every version of the view had come by a given time.
func (v *View) Until(at time.Time) (revision uint64) {
	v.recorder.mu.Lock()
	defer v.recorder.mu.Unlock()
	for _, version := range v.versions {
		if version.At.After(at) {
			break
		}
		revision = version.Revision
	}
	return revision
}
