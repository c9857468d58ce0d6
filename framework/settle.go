package framework

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/recorder"
	"github.com/fleetproof/fleetproof/matrix"
)

const (
	// tick is how often a wait looks at the actors. The history wakes it sooner.
	tick         = 5 * time.Millisecond
	thoroughHold = 2 * time.Second
)

func pause(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// hold is the least time for which a check that something does not happen is held.
func (t *trial) hold() time.Duration {
	if t.plan.options.Thorough && len(t.processes) > 0 {
		return thoroughHold
	}
	return 0
}

// until calls done with what the watchman sees until that returns true. A change in the view, which may be nil, wakes it.
// It fails when the actors are still not at rest after the settle budget and the given extra time.
func (s *stage) until(ctx context.Context, view *recorder.View, extra time.Duration, done func(sight) (bool, error)) error {
	// The subject may take reactsWithin to act, and as long again to show that it has finished.
	budget := s.subject().Budgets.Settle + 2*s.subject().ReactsWithin + extra
	if s.cell.Needs.NewClusters {
		budget += newClusterTime
	}
	began, nap := time.Now(), tick*time.Duration(min(len(s.trials), 10))
	for lag := time.Duration(0); ; {
		var changed <-chan struct{}
		if view != nil {
			changed = view.Changed()
		}
		seen := s.watchman.look(ctx, lag)
		if seen.err != nil {
			return seen.err
		}
		if finished, err := done(seen); finished || err != nil {
			return err
		}
		if seen.rest < 0 && min(time.Since(began), time.Since(seen.stirred), time.Since(s.headway)) > budget+2*seen.stretch {
			return fmt.Errorf("the subject did not settle within %s (see budgets.settle): %s", budget, seen.busy)
		}
		asleep := time.Now()
		select {
		case <-changed:
			lag = 0
		case <-time.After(nap):
			lag = time.Since(asleep) - nap
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// settle returns once every actor has seen all that has happened and has finished with it, and no sooner than hold.
// It returns when that silence began, or zero if a fault has excused the actors from resting.
func (s *stage) settle(ctx context.Context, view *recorder.View, hold time.Duration) (silentFrom time.Time, err error) {
	if err := s.drain(ctx); err != nil || (s.deserted() && len(s.collected) == 0) {
		return time.Time{}, err
	}
	due := time.Now().Add(hold)
	err = s.until(ctx, view, hold, func(seen sight) (bool, error) {
		if seen.settled.Before(due) {
			return s.excused(time.Since(due)), nil
		}
		silentFrom = seen.silentFrom
		return true, nil
	})
	return silentFrom, err
}

// excused reports whether a wait for rest may end without it. A subject need not come to rest
// while a fault is in force, though it must once that is lifted.
func (s *stage) excused(waited time.Duration) bool {
	return waited > s.subject().ReactsWithin+s.subject().Budgets.Patience && s.impaired()
}

func (t *trial) stir() {
	t.rested = time.Time{}
	t.stage.watchman.stir()
}

func (t *trial) settle(ctx context.Context, hold time.Duration) error {
	if err := t.stage.drain(ctx); err != nil {
		return err
	}
	// Beside other cells, the next rest may be far off, and the last still stands if nothing of this cell's has changed.
	if hold == 0 && t.token() != "" && !t.rested.IsZero() && !slices.ContainsFunc(t.tracks, func(track *track) bool { return track.view.Stirred().After(t.rested) }) {
		return nil
	}
	silentFrom, err := t.stage.settle(ctx, nil, hold)
	if t.rested = silentFrom; err != nil || silentFrom.IsZero() || t.stage.impaired() {
		return err
	}
	for _, track := range t.tracks {
		track.rests = append(track.rests, history.Rest{Revision: track.view.Until(silentFrom), At: silentFrom})
	}
	t.stage.forgetFailures()
	return nil
}

func (s *stage) allLinks() (all links) {
	for _, p := range s.worker.running() {
		all = append(all, p.links...)
	}
	for _, fake := range s.fakesRunning() {
		all = append(all, fake.links...)
	}
	return all
}

func (s *stage) forgetFailures() {
	for _, link := range s.allLinks() {
		link.ForgetFailures()
	}
}

// await reports whether done became true before the actors had been at rest for the time of patience.
func (t *trial) await(ctx context.Context, step matrix.Step, patience time.Duration, done func() (bool, error)) (found bool, err error) {
	if t.stage.deserted() && len(t.collected) == 0 {
		patience = 0
	}
	began, givesUp := time.Now(), t.plan.options.Debugger.overtime(step)
	err = t.stage.until(ctx, t.track(step).view, patience, func(seen sight) (bool, error) {
		found, err = done()
		return found || (min(seen.rest, time.Since(began)) >= patience && givesUp()), err
	})
	return found, err
}

// linger gives the subject the time to undo what the last steps saw. Under the load of a measurement it
// may never rest, so there it gets as long as a silence would have to last.
func (t *trial) linger(ctx context.Context) error {
	if !t.isMeasurement() {
		return t.settle(ctx, t.hold())
	}
	if err := pause(ctx, max(t.hold(), blindSilence, t.stage.reactsWithin())); err != nil {
		return err
	}
	return t.stage.catchUp(ctx)
}
