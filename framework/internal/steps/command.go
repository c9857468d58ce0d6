package steps

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"al.essio.dev/pkg/shellescape"

	"github.com/fleetproof/fleetproof/framework/internal/actor"
	"github.com/fleetproof/fleetproof/framework/internal/check"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/framework/internal/settle"
)

func (r *Run) runCommand(ctx context.Context, step *record.Step) error {
	r.note("runs", step.Run.Role, shellescape.QuoteCommand(step.Run.Args))
	command, err := r.Set.RunCommand(ctx, r.Player(step.Run.Role), step.Run.Args)
	if err != nil {
		return err
	}
	if step.Run.Background != "" {
		r.commands[step.Run.Background] = command
		return nil
	}
	return r.finish(ctx, step, command)
}

// finish does not go by rest, since a command that sleeps between its polls is silent without being done.
func (r *Run) finish(ctx context.Context, step *record.Step, command *actor.Command) error {
	limit, began := r.Plan.Subject.Budgets.Settle+step.Ending().After, time.Now()
	if err := r.Detector.Until(ctx, nil, limit, func(settle.Status) (bool, error) { return command.Ended() || time.Since(began) > limit, nil }); err != nil {
		return err
	}
	if step.Command = command.Result(); step.Command.Ended {
		r.note("sees the end of", command.Name(), fmt.Sprint("exit code ", step.Command.ExitCode))
	} else {
		r.note("gives up on", command.Name(), fmt.Sprintf("after %s (see budgets.settle)", limit))
	}
	if failure, err := check.Ending(step.Step, step.Command); failure != nil || err != nil {
		return cmp.Or(err, errCheckFailed)
	}
	return r.advance(ctx, nil)
}
