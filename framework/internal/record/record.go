// Package record holds what happened in one cell, as plain data. It is all that the judge may know.
package record

import (
	"slices"
	"time"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

// Teardown is the actor that cleans up after a cell.
const Teardown = "teardown"

// Upgrade is the name of the step that switches from the previous release. No step of a scenario has it, as their names have no space.
const Upgrade = "the upgrade"

// Cell is the record of one run of one cell.
type Cell struct {
	// Taken is when the history was read for judging, and TeardownBegan when teardown first deleted anything.
	Began, Taken, TeardownBegan time.Time
	// Token is in the name of each of the cell's objects, and Others holds the tokens of the cells that ran
	// at the same time. Both are empty for a cell that ran alone.
	Token  string
	Others []string
	// Actors gives the roles that each process and fake played.
	Actors   map[string][]string
	Settings matrix.Settings
	// Clusters holds the hub and then each member.
	Clusters []Cluster

	// Steps holds those that began, in order.
	Steps []Step
	// End is set once every step has run and the subject has had the time to undo what they saw.
	End *Mark
	// Error says why the steps stopped, unless a check did not hold. SubjectEnded is true if that was an exit.
	Error        string
	SubjectEnded bool
	Faults       []Fault
	// Rests are the silences that the steps took for rest, in the order of each cluster's Rests.
	Rests []Silence
	// Silences are all that were long enough to look like rest by the usual rule, and that something then ended.
	Silences []Silence
	// Notes are the lines of the timeline that no version or request shows.
	Notes []reports.Event

	// Processes says how each process that exited, panicked or could not be observed was found.
	Processes []Process
	// Teardown holds each cluster's history again, up to the end of teardown. It is nil until then.
	Teardown []Cluster
	// Logs holds the actors' output by file name. It is filled only for a cell that needs evidence.
	Logs map[string]string
	// Scrubbed is true if secrets were taken out, which may change what a check finds.
	Scrubbed bool
}

// Cluster is what happened on one cluster. Revisions of different clusters are never compared.
type Cluster struct {
	// Place is what scenarios call the cluster.
	Place string
	// Bare is true for an API server with no control plane of its own, and Collected if the harness ran a garbage collector for it.
	Bare, Collected bool
	Versions        []history.Version
	Rests           []history.Rest
	// Older holds the versions of objects that were there before the cell. Only a holds or never that names one sees them.
	Older []history.Version
	// Requests holds the writes and the failed requests, and Served counts those of every sort.
	Requests []Request
	Served   int
	// ForOthers says when each of the writes and failed requests that concern other cells was answered.
	ForOthers []time.Time
	// Watched holds the kinds that each process was watching at the end.
	Watched map[string][]string
}

// Silence is a time in which no actor did anything.
type Silence struct {
	From, Until time.Time
	// EndedByStep is true if a step acted then. In a batch, that may be another cell's.
	EndedByStep bool
	// AfterRefusal is true if a process may have been backing off.
	AfterRefusal bool
}

// Length is how long it lasted.
func (s Silence) Length() time.Duration { return s.Until.Sub(s.From) }

// Mark is a moment of the cell.
type Mark struct {
	At time.Time
	// Revisions holds the latest on each cluster.
	Revisions []uint64
	// Rested is for how long the actors had been silent, if a wait for rest ended here.
	Rested time.Duration
}

// Fault is one that a step injected.
type Fault struct {
	// Step is the index of that step.
	Step int
	// Hit is true if the fault touched any request or watch.
	Hit bool
}

// Process is the state of one of the subject's processes.
type Process struct {
	Name string
	// Exit says how it ended by itself, and is empty while it runs. Tail is its last output.
	Exit, Tail string
	// MachineFault holds the words in which it blamed a taken port or a full disk as it ended.
	MachineFault string
	Panics       []string
	// Unknown says why its state could not be read.
	Unknown string
	// InTeardown is true if it was found so after the steps had been judged. Outage then says how a cluster had failed, if one had.
	InTeardown bool
	Outage     string
}

// History returns the versions as invariants see them. Each call returns a new value, because history.Derive writes to it.
func (c *Cell) History() *history.Cell { return c.HistoryUntil(nil) }

// HistoryUntil is History without what came after a mark, which may be nil.
func (c *Cell) HistoryUntil(mark *Mark) *history.Cell {
	var clusters []*history.Cluster
	for n, cluster := range c.Clusters {
		versions, rests := cluster.Versions, cluster.Rests
		if mark != nil {
			versions = slices.DeleteFunc(slices.Clone(versions), func(version history.Version) bool { return version.Revision > mark.Revisions[n] })
			rests = slices.DeleteFunc(slices.Clone(rests), func(rest history.Rest) bool { return rest.At.After(mark.At) })
		}
		clusters = append(clusters, &history.Cluster{Versions: versions, Rests: rests})
	}
	return &history.Cell{Hub: clusters[0], Members: clusters[1:], Actors: c.Actors, Settings: c.Settings}
}

// Seconds is how a report gives a duration.
func Seconds(duration time.Duration) float64 { return float64(duration.Milliseconds()) / 1000 }
