package steps

import (
	"context"
	"slices"
	"time"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/debug"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/framework/internal/settle"
	"github.com/fleetproof/fleetproof/matrix"
)

const thoroughHold = 2 * time.Second

// hold is the least time for which a check that something does not happen is held.
func (r *Run) hold() time.Duration {
	if r.Plan.Thorough && len(r.Processes) > 0 {
		return thoroughHold
	}
	return 0
}

func (r *Run) restartSilence() {
	r.rest = record.Silence{}
	r.Detector.Restart()
}

func (r *Run) settle(ctx context.Context, hold time.Duration) error {
	if err := r.Bed.Drain(ctx); err != nil {
		return err
	}
	// Other cells may keep the subject busy. Do not wait again if this cell's objects have not changed since it settled.
	changed := slices.ContainsFunc(r.cursors, func(cursor *clusterCursor) bool { return cursor.view.LastChange().After(r.rest.From) })
	if hold == 0 && r.cell.Token != "" && !r.rest.From.IsZero() && !changed {
		return nil
	}
	rest, err := r.Detector.Wait(ctx, hold)
	if r.rest = rest; err != nil || rest.From.IsZero() || r.Bed.FaultActive() {
		return err
	}
	for _, cursor := range r.cursors {
		cursor.rests = append(cursor.rests, history.Rest{Revision: cursor.view.Until(rest.From), At: rest.From})
	}
	r.cell.Rests = append(r.cell.Rests, rest)
	r.Set.ForgetFailures()
	return nil
}

// await returns errCheckFailed unless done becomes true before the actors have been at rest for the time of patience.
func (r *Run) await(ctx context.Context, step matrix.Step, patience time.Duration, done func() (bool, error)) error {
	if r.Detector.NoActors() {
		patience = 0
	}
	began, givesUp, backsOff := time.Now(), debug.Overtime(r.Plan.Debugger, step), r.Detector.BackoffWait()
	return r.Detector.Until(ctx, r.cursor(step).view.Changed, patience, func(status settle.Status) (bool, error) {
		found, err := done()
		if !found && err == nil && min(status.Rest, time.Since(began)) >= patience && (!r.hadLastingFault() || !backsOff()) && givesUp() {
			err = errCheckFailed
		}
		return found, err
	})
}

// linger gives the subject the time to undo what the last steps saw. Under the load of a measurement it
// may never rest, so there it gets as long as a silence would have to last.
func (r *Run) linger(ctx context.Context) error {
	if !r.IsMeasurement() {
		return r.settle(ctx, max(r.hold(), r.LastRest))
	}
	if err := settle.Pause(ctx, max(r.hold(), settle.BlindSilence, r.Plan.Subject.ReactsWithin)); err != nil {
		return err
	}
	r.rest = record.Silence{}
	return r.Set.CatchUp(ctx)
}
