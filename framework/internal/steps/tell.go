package steps

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/fleetproof/fleetproof/framework/internal/match"
	"github.com/fleetproof/fleetproof/matrix"
)

// tell waits like any other step, because a fake may first need something from the subject.
func (r *Run) tell(ctx context.Context, step matrix.Step) error {
	command, err := r.ParseMessage(step)
	if err != nil {
		return err
	}
	detail := step.Tell.Do
	if len(step.Tell.With) > 0 {
		detail += " " + match.Show(step.Tell.With)
	}
	r.note("tells", step.Tell.Role, detail)
	fake := r.Set.Fake(step.Tell.Role)
	if fake == nil {
		return fmt.Errorf("no fake %s is running", step.Tell.Role)
	}
	commandCtx, cancel := context.WithCancel(ctx)
	finished := make(chan struct{})
	var commandErr error
	go func() {
		defer close(finished)
		commandErr = command(commandCtx, fake)
	}()
	patience, began := r.Plan.Subject.Budgets.Patience, time.Now()
	if step.Optional {
		patience = 0
	}
	err = r.await(ctx, step, patience, func() (bool, error) {
		select {
		case <-finished:
			return true, nil
		default:
			return step.Optional && r.Detector.MaySkipSettle(time.Since(began)), nil
		}
	})
	cancel()
	<-finished
	switch {
	case err != nil && !errors.Is(err, errCheckFailed):
		return err
	case commandErr != nil && !step.Optional:
		// A command that was given up on says what it was waiting for.
		return commandErr
	}
	return r.advance(ctx, nil)
}
