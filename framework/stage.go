package framework

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/matrix"
)

// stage is what the cells that run at once share: clusters, programs, fakes and one watchman.
// Its Case is the first cell's, which all agree with on those.
type stage struct {
	*Case
	worker   *Worker
	trials   []*trial
	watchman *watchman
	began    time.Time
	// headway is when a measurement, which has the stage to itself, last came nearer to a count.
	headway time.Time

	// standIns is guarded by the worker's lock.
	standIns []*standIn
	// unbuilt says why a cluster that a fake asked for could not be brought up.
	unbuilt atomic.Pointer[error]
	// departed holds the exits and panics that were known when a cluster, and so its programs, went.
	departed atomic.Pointer[[]history.Breach]
}

// errSubjectEnded stops the steps. The stays-up invariant reports it.
var errSubjectEnded = errors.New("a process of the subject has ended")

// run returns an error when the worker cannot go on.
func (s *stage) run(ctx context.Context) (fatal error) {
	s.began, s.watchman = time.Now(), &watchman{stage: s}
	if err := s.assemble(ctx); err != nil {
		return errors.Join(err, s.dismissFakes())
	}
	var playing sync.WaitGroup
	ends := make([]error, len(s.trials))
	for i, t := range s.trials {
		playing.Go(func() { ends[i] = t.play(ctx) })
	}
	playing.Wait()
	if ctx.Err() == nil {
		fatal = s.judge(ctx, ends)
		s.plan.options.Debugger.pause(ctx, s)
	}
	// A subject's finalizer may guard something that costs money, so an interrupt does not skip this.
	if err := s.tearDown(context.WithoutCancel(ctx)); err != nil && fatal == nil {
		fatal = fmt.Errorf("clean up after %s: %w", s.ID, err)
	}
	for _, t := range s.trials {
		t.result.DurationSeconds = seconds(time.Since(s.began))
	}
	return fatal
}

// judge returns an error when a history cannot be trusted, and then nothing is held against the subject.
func (s *stage) judge(ctx context.Context, ends []error) error {
	if err := s.confirm(ctx); err != nil {
		return err
	}
	for i, t := range s.trials {
		if err := t.judge(ctx, ends[i]); err != nil {
			return err
		}
	}
	return nil
}

// assemble starts whichever of the actors is not running.
func (s *stage) assemble(ctx context.Context) error {
	var tokens []string
	for _, t := range s.trials {
		tokens = append(tokens, t.token())
	}
	for _, site := range s.worker.sites {
		site.recorder.Reset(tokens...)
	}
	started, err := s.populate(ctx, func(runsOn string) (homes []*site) {
		for _, place := range s.homes(runsOn) {
			homes = append(homes, s.worker.site(place))
		}
		return homes
	})
	s.watchman.stir()
	for _, t := range s.trials {
		t.begin()
	}
	if err != nil || len(started) == 0 {
		return err
	}
	if _, err := s.settle(ctx, nil, 0); err != nil {
		return fmt.Errorf("after the subject started: %w. Its last output:\n%s", err, started[0].log.Tail())
	}
	return nil
}

// populate starts each process and fake on its homes, and returns the programs that were not running yet once they are ready.
func (s *stage) populate(ctx context.Context, homes func(runsOn string) []*site) (started []*program, err error) {
	for _, spec := range s.processes {
		for _, home := range homes(spec.Cluster) {
			if slices.ContainsFunc(s.worker.running(), func(p *program) bool { return p.spec == spec && p.home == home }) {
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
		if err := p.awaitReady(ctx, s.Case); err != nil {
			return nil, err
		}
	}
	return started, nil
}

// tend is called by every wait. It starts again what a fault has killed, and ends the wait if anything else has died.
func (s *stage) tend(ctx context.Context) (restarted bool, err error) {
	if fault := s.unbuilt.Swap(nil); fault != nil {
		return false, *fault
	}
	for _, site := range s.worker.allSites() {
		// A cluster that a cell has built may be deleted at any time.
		if err := site.recorder.Err(); err != nil && site.place != matrix.OnMember {
			return false, err
		}
	}
	for _, p := range s.worker.running() {
		if p.exit() != "" {
			return restarted, errSubjectEnded
		}
		if !p.crashed.Load() {
			continue
		}
		if err := s.worker.stopPrograms(0, func(other *program) bool { return other == p }); err != nil {
			return restarted, err
		}
		successor, err := s.launch(ctx, p.spec, p.home, p.log)
		if err != nil {
			return restarted, err
		}
		s.trials[0].note("restarts", p.spec.Name, "")
		if err := successor.awaitReady(ctx, s.Case); successor.exit() != "" {
			return restarted, errSubjectEnded
		} else if err != nil {
			return restarted, err
		}
		restarted = true
	}
	return restarted, nil
}

// fixedSites leaves out the clusters that a cell has built, which have no history.
func (s *stage) fixedSites() []*site {
	return slices.DeleteFunc(s.worker.allSites(), func(site *site) bool { return site.place == matrix.OnMember })
}

// drain waits until each history holds every write that the tap has passed on.
func (s *stage) drain(ctx context.Context) error {
	for _, site := range s.fixedSites() {
		if _, err := site.recorder.Drain(ctx); err != nil {
			return err
		}
	}
	return nil
}

// confirm waits until each history holds every write at all.
func (s *stage) confirm(ctx context.Context) error {
	var group errgroup.Group
	for _, site := range s.fixedSites() {
		group.Go(func() error {
			if err := site.recorder.Confirm(ctx); err != nil {
				return fmt.Errorf("cluster %s failed, not the subject: %w", site.Name, err)
			}
			return nil
		})
	}
	return group.Wait()
}

// catchUp is drain, or confirm if the subject's writes bypass the tap.
func (s *stage) catchUp(ctx context.Context) error {
	if s.untapped() {
		return s.confirm(ctx)
	}
	return s.drain(ctx)
}

func (s *stage) untapped() bool {
	return slices.ContainsFunc(s.worker.running(), func(p *program) bool { return len(p.links) == 0 })
}

func (s *stage) impaired() bool {
	return slices.ContainsFunc(s.worker.allSites(), func(site *site) bool { return site.tap.Impaired() })
}

func (s *stage) deserted() bool { return len(s.worker.running())+len(s.fakesRunning()) == 0 }
