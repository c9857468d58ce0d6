// Package actor starts, restarts and stops a subject's programs and the fakes.
package actor

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/framework/internal/plan"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/framework/internal/testbed"
	"github.com/fleetproof/fleetproof/internal/process"
	"github.com/fleetproof/fleetproof/matrix"
)

// ErrSubjectEnded stops the steps. The invariant stays-up reports it.
var ErrSubjectEnded = errors.New("a process of the subject has ended")

// Set is the actors on one bed. Programs stay up between cases, and fakes last for one batch.
type Set struct {
	bed *testbed.Bed
	// current is the first case of the batch under way. The others agree with it on all actors.
	current *plan.Case
	// broken says why a cluster that a fake asked for could not be brought up, or a mutant could not be applied.
	broken atomic.Pointer[error]
	trial  *trial
	limits atomic.Pointer[limits]
	// upgraded is true once the cell has left the processes' previous releases.
	upgraded bool

	// mu guards what follows, because a fake may bring up a cluster at any time.
	mu       sync.Mutex
	programs []*program
	fakes    []*runningFake
	// departed holds the exits and panics that were known when a cluster, and so its programs, went.
	departed []record.Process
	restarts []Restart
}

// Restart is a start of a process that a fault had killed.
type Restart struct {
	Process string
	At      time.Time
}

// New returns a set in which nothing runs yet.
func New(bed *testbed.Bed) *Set { return &Set{bed: bed} }

// Start starts whichever of a batch's actors is not running, and returns once they are ready.
// It returns the log of a program that it started, or nil if all were running.
func (s *Set) Start(ctx context.Context, cases []*plan.Case) (*process.Log, error) {
	c := cases[0]
	s.current, s.restarts, s.upgraded = c, nil, false
	s.limits.Store(newLimits(s.bed, cases))
	s.broken.Store(nil)
	s.trial = &trial{}
	started, err := s.startOn(ctx, func(runsOn string) (homes []*testbed.Cluster) {
		for _, place := range c.Homes(runsOn) {
			homes = append(homes, s.bed.Cluster(place))
		}
		return homes
	})
	if len(started) == 0 {
		return nil, err
	}
	return started[0].log, err
}

// startOn starts each process and fake on its homes, and returns the programs that were not running yet.
func (s *Set) startOn(ctx context.Context, homes func(runsOn string) []*testbed.Cluster) (started []*program, err error) {
	for _, spec := range s.current.Processes {
		for _, home := range homes(spec.ClusterIn(s.current.Contract.Contract)) {
			if contract.IsCommand(s.current.Contract, spec) || slices.ContainsFunc(s.running(), func(p *program) bool { return p.spec == spec && p.home == home }) {
				continue
			}
			p, err := s.launch(ctx, spec, home, nil)
			if err != nil {
				return nil, err
			}
			started = append(started, p)
		}
	}
	if err := s.startFakes(ctx, homes); err != nil {
		return nil, err
	}
	for _, p := range started {
		if err := p.awaitReady(ctx, s.current); err != nil {
			return nil, err
		}
	}
	return started, nil
}

// Crash kills every copy of a process. The next wait starts it again.
func (s *Set) Crash(spec *matrix.Process) {
	for _, p := range s.running() {
		if p.spec == spec {
			p.crash()
		}
	}
}

// Upgrade kills each process that runs its previous release, upgrades the CRDs, and starts the present release.
func (s *Set) Upgrade(ctx context.Context) error {
	for _, spec := range s.current.Processes {
		if s.current.Plan.HasPrevious(spec) {
			s.Crash(spec)
		}
	}
	if err := s.bed.UpgradeCRDs(ctx, s.current); err != nil {
		return err
	}
	s.upgraded = true
	_, err := s.RestartCrashed(ctx)
	return err
}

// RestartCrashed is called by every wait. It starts again what a fault has killed, and ends the wait if anything else has died.
func (s *Set) RestartCrashed(ctx context.Context) (restarted bool, err error) {
	if cause := s.broken.Swap(nil); cause != nil {
		return false, *cause
	}
	if err := s.fakeError(); err != nil {
		return false, err
	}
	if err := s.Exceeded(); err != nil {
		// The tap can refuse its requests, but not what it asks of a cloud.
		for _, p := range s.running() {
			if len(p.links) > 0 && p.exit() == "" {
				p.crash()
			}
		}
		return false, err
	}
	for _, cluster := range s.bed.Fixed() {
		if err := cluster.Recorder.Err(); err != nil {
			return false, err
		}
	}
	for _, p := range s.running() {
		if p.exit() != "" {
			return restarted, ErrSubjectEnded
		}
		if p.crashed.Load() && !p.isCommand {
			if err := s.restart(ctx, p); err != nil {
				return restarted, err
			}
			restarted = true
		}
	}
	return restarted, nil
}

func (s *Set) restart(ctx context.Context, p *program) error {
	if err := s.stop(0, func(other *program) bool { return other == p }); err != nil {
		return err
	}
	successor, err := s.launch(ctx, p.spec, p.home, p.log)
	if err != nil {
		return err
	}
	s.mu.Lock()
	s.restarts = append(s.restarts, Restart{p.spec.Name, time.Now()})
	s.mu.Unlock()
	if err = successor.awaitReady(ctx, s.current); successor.exit() != "" {
		return ErrSubjectEnded
	}
	return err
}

// Restarts returns those since Start.
func (s *Set) Restarts() []Restart {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.restarts)
}

// Stop asks every program to end, and kills any that does not.
func (s *Set) Stop() error { return s.stop(stopGrace, everyProgram) }

// Kill ends every program at once.
func (s *Set) Kill() error { return s.stop(0, everyProgram) }

// StopUnneeded stops the programs that a case does not have, or has with other settings.
func (s *Set) StopUnneeded(c *plan.Case) error {
	return s.stop(stopGrace, func(p *program) bool { return !slices.Contains(c.Processes, p.spec) || p.key != c.ProcessKey(p.spec) })
}

func everyProgram(*program) bool { return true }

// stop stops them all at once, since each may take its grace.
func (s *Set) stop(grace time.Duration, chosen func(*program) bool) error {
	var stopping errgroup.Group
	s.mu.Lock()
	s.programs = slices.DeleteFunc(s.programs, func(p *program) bool {
		stop := chosen(p)
		if stop {
			stopping.Go(func() error { return p.stop(grace) })
		}
		return stop
	})
	s.mu.Unlock()
	return stopping.Wait()
}

func (s *Set) running() []*program {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.programs)
}

// HasPrograms reports whether any of the subject is running.
func (s *Set) HasPrograms() bool { return len(s.running()) > 0 }
