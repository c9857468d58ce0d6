package settle

import (
	"context"
	"fmt"
	"time"
)

// Pause waits for a duration, or until the context ends.
func Pause(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Until calls done with the status until that returns true. changed, which may be nil, returns a channel that wakes it early.
// It fails when the actors are still not at rest after the budget and the given extra time.
func (d *Detector) Until(ctx context.Context, changed func() <-chan struct{}, extra time.Duration, done func(Status) (bool, error)) error {
	// The subject may take reactsWithin to act, and as long again to show that it has finished.
	budget := d.Budget + 2*d.ReactsWithin + extra
	began, interval := time.Now(), Tick*time.Duration(min(d.Cells, 10))
	for lag := time.Duration(0); ; {
		var wake <-chan struct{}
		if changed != nil {
			wake = changed()
		}
		status := d.look(ctx, lag)
		if status.err != nil {
			return status.err
		}
		if finished, err := done(status); finished || err != nil {
			return err
		}
		if status.Rest < 0 && min(time.Since(began), time.Since(status.lastProgress)) > budget+2*status.stretch {
			return fmt.Errorf("the subject did not settle within %s (see budgets.settle): %s", budget, status.busy)
		}
		asleep := time.Now()
		select {
		case <-wake:
			lag = 0
		case <-time.After(interval):
			lag = time.Since(asleep) - interval
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// Wait returns once every actor has seen all that has happened and has finished with it, and no sooner than hold.
// It returns when that silence began, or zero if there was nobody to wait for or a fault let the wait end without rest.
func (d *Detector) Wait(ctx context.Context, hold time.Duration) (silentFrom time.Time, err error) {
	if err := d.source.Drain(ctx); err != nil || d.NoActors() {
		return time.Time{}, err
	}
	due := time.Now().Add(hold)
	err = d.Until(ctx, nil, hold, func(status Status) (bool, error) {
		if status.settled.Before(due) {
			return d.MaySkipSettle(time.Since(due)), nil
		}
		silentFrom = status.silentFrom
		return true, nil
	})
	return silentFrom, err
}

// MaySkipSettle reports whether a wait for rest may end without it. A subject need not come to rest
// while a fault is in force, though it must once that is lifted.
func (d *Detector) MaySkipSettle(waited time.Duration) bool {
	return waited > d.ReactsWithin+d.Patience && d.source.Snapshot().FaultActive
}

// NoActors is true when nothing runs that could still write.
func (d *Detector) NoActors() bool { return !d.Collected && len(d.source.Snapshot().Actors) == 0 }
