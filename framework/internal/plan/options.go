package plan

import (
	"io"

	"github.com/fleetproof/fleetproof/clusters"
	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/framework/internal/debug"
	"github.com/fleetproof/fleetproof/framework/internal/subject"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

// Options say what to run.
type Options struct {
	Subject   subject.Subject
	Contracts []*contract.Contract
	Backend   clusters.Backend
	// Topology names the clusters. Nil means a hub and two members.
	Topology *matrix.Topology
	// Filter narrows the run. When it names scenario files, Scenarios holds what they define.
	Filter    reports.Filter
	Scenarios []*matrix.Scenario
	// Thorough holds each check that something does not happen for at least two seconds.
	Thorough bool
	// Faults reruns each behavioural cell under every fault that its own run suggests.
	Faults bool
	// Refusals adds to those a conflict and a server error at each write.
	Refusals bool
	// Upgrade starts each cell on the previous release of the subject's processes, and switches to the present one before its last action.
	Upgrade bool
	// Slow runs the cells that wait for one of the subject's timers, however long that is.
	Slow bool
	// RequireComplete makes an unsupported cell fail the run.
	RequireComplete bool
	// MaxClusters bounds how many clusters the subject is led to build. Nil means no bound.
	MaxClusters *int
	// Repeat runs each cell that many times. Above one, the run is partial.
	Repeat int
	// Shuffle, if not zero, is the seed of a random order of cells.
	Shuffle uint64
	// Debugger, if set, makes the run interactive, and partial.
	Debugger *debug.Debugger
	// Out is the folder for results and evidence. Empty keeps nothing.
	Out string
	// Progress, if set, is told of whatever takes over ten seconds, and of cells that run again.
	Progress io.Writer
	// Command returns the command that runs one cell, or for "" the whole run.
	Command func(cell string) string
}
