// Package settle decides when the actors of a batch of cells are at rest.
package settle

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/fleetproof/fleetproof/framework/internal/recorder"
	"github.com/fleetproof/fleetproof/framework/internal/tap"
)

// Source is the actors and clusters that a Detector follows.
type Source interface {
	// RestartCrashed starts again what a fault has killed. An error, as when anything else has died, ends every wait.
	RestartCrashed(context.Context) (restarted bool, err error)
	// Drain waits until the histories hold every write that has ended.
	Drain(context.Context) error
	// Snapshot returns the present state. It is cheap, and makes no request.
	Snapshot() Snapshot
	// Busy names an actor that has work queued or under way, or returns "".
	Busy(context.Context) string
	// CPU returns, by name, for how long each local process has used a core or waited for one.
	CPU() map[string]time.Duration
}

// Snapshot is what the taps and the recorders know at one moment.
type Snapshot struct {
	// Progress holds, by cluster and kind, how far each history has come.
	Progress map[string]map[string]recorder.Progress
	Actors   []Actor
	// FaultActive is true while a fault keeps some actor from seeing or doing something.
	FaultActive bool
}

// Actor is one running process or fake.
type Actor struct {
	Name string
	Fake bool
	// HasMetrics is true for a process that shows its work queues.
	HasMetrics bool
	// IsCommand is true for a process that a step has started. It may poll until later steps answer it.
	IsCommand bool
	// Links holds its activity on each cluster that it reaches. It is empty for a process that bypasses the tap.
	Links map[string]tap.Activity
	// Unwatched holds each kind that it has to follow and does not watch, with when its last lists began.
	Unwatched map[string][]time.Time
}

func (a Actor) anyLink(test func(tap.Activity) bool) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(a.Links)), test)
}

func (s Snapshot) hasProcess() bool {
	return slices.ContainsFunc(s.Actors, func(actor Actor) bool { return !actor.Fake })
}
