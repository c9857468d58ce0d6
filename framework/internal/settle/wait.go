package settle

import (
	"context"
	"fmt"
	"time"

	"github.com/fleetproof/fleetproof/framework/internal/record"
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

// ForCells stretches a budget that is meant for one cell. Each further cell that runs at the same time has its own objects to keep the actors busy.
func ForCells(budget time.Duration, cells int) time.Duration {
	return budget + time.Duration(cells-1)*time.Second
}

// Until calls done with the status until that returns true. changed, which may be nil, returns a channel that wakes it early.
// It fails when the actors are still not at rest after the budget and the given extra time.
func (d *Detector) Until(ctx context.Context, changed func() <-chan struct{}, extra time.Duration, done func(Status) (bool, error)) error {
	// The subject may take reactsWithin to act, and as long again to show that it has finished.
	budget := d.Budget + 2*max(d.ReactsWithin, d.Window) + extra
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
			if !d.ignoreRequests() {
				return fmt.Errorf("the subject did not settle within %s (see budgets.settle): %s%s", budget.Round(10*time.Millisecond), status.busy, d.windowAdvice())
			}
			began = time.Now()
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

// windowAdvice is for a subject that writes on a timer, which looks like one that is slow.
func (d *Detector) windowAdvice() string {
	if d.Window <= longSilence {
		return ""
	}
	return fmt.Sprintf("; rest takes %s, because it has written after nearly as long a silence. If it writes a field on a timer, list that under the kind's heartbeats", d.Window.Round(10*time.Millisecond))
}

// ignoreRequests sets NeverSilent, if that is all that keeps a subject with ReactsWithin from rest. Without
// ReactsWithin the wait would fail at this very point, so declaring it never shortens a wait that ends in a verdict.
func (d *Detector) ignoreRequests() (ignored bool) {
	d.update(func() {
		if ignored = d.ReactsWithin > 0 && !d.NeverSilent && time.Since(d.changed) > d.Budget/2; ignored {
			d.NeverSilent, d.retry = true, time.Time{}
		}
	})
	return ignored
}

// Wait returns once every actor has seen all that has happened and has finished with it, and no sooner than hold.
// It returns that silence, or zero if there was nobody to wait for or a fault let the wait end without rest.
func (d *Detector) Wait(ctx context.Context, hold time.Duration) (silence record.Silence, err error) {
	if err := d.source.Drain(ctx); err != nil || d.NoActors() {
		return silence, err
	}
	due := time.Now().Add(hold)
	err = d.Until(ctx, nil, hold, func(status Status) (bool, error) {
		if status.silence.Until.Before(due) {
			return d.MaySkipSettle(time.Since(due)), nil
		}
		silence = status.silence
		return true, nil
	})
	return silence, err
}

// MaySkipSettle reports whether a wait for rest may end without it. A subject need not come to rest
// while a fault is in force, though it must once that is lifted. A cell with a fault runs alone.
func (d *Detector) MaySkipSettle(waited time.Duration) bool {
	return waited > d.ReactsWithin+d.Patience && d.Cells <= 1 && d.source.Snapshot().FaultActive
}

// NoActors is true when nothing runs that could still write.
func (d *Detector) NoActors() bool { return !d.Collected && len(d.source.Snapshot().Actors) == 0 }

// AtRest reports whether the actors were at rest when the detector last looked.
func (d *Detector) AtRest() (atRest bool) {
	d.update(func() { atRest = d.status.Rest >= 0 })
	return atRest
}

// Reason says what kept the actors from rest when the detector last looked, and is empty if nothing did.
func (d *Detector) Reason() (busy string) {
	d.update(func() {
		if d.status.Rest < 0 {
			busy = d.status.busy
		}
	})
	return busy
}
