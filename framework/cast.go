package framework

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/go-logr/logr"

	"github.com/fleetproof/fleetproof/fakes"
	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/match"
	"github.com/fleetproof/fleetproof/framework/internal/tap"
	"github.com/fleetproof/fleetproof/internal/process"
	"github.com/fleetproof/fleetproof/matrix"
)

// standIn is a fake that plays a role for one cell.
type standIn struct {
	fakes.Fake
	role  string
	actor *tap.Actor
	log   *process.Log
	stop  context.CancelFunc
}

// assemble starts whichever of the cell's actors is not running.
func (t *trial) assemble(ctx context.Context) error {
	t.hub.tap.Reset()
	t.hub.recorder.Reset()
	var started []*program
	for _, spec := range t.processes {
		if t.program(spec) != nil {
			continue
		}
		p, err := launch(t.Case, spec, t.hub, &process.Log{})
		if err != nil {
			return err
		}
		t.worker.programs, started = append(t.worker.programs, p), append(started, p)
	}
	for _, role := range slices.Sorted(maps.Keys(t.fakes)) {
		s := &standIn{role: role, actor: t.hub.tap.Join(history.FakeName(role)), log: &process.Log{}}
		// Only dismissFakes ends a fake, so that an interrupt finds the cell in one piece.
		lifetime, stop := context.WithCancel(logr.NewContext(context.WithoutCancel(ctx), logr.FromSlogHandler(slog.NewTextHandler(s.log, nil))))
		var err error
		if s.Fake, err = t.fakes[role](lifetime, s.actor.Config()); err != nil {
			stop()
			s.actor.Leave()
			return fmt.Errorf("start the fake %s: %w", role, err)
		}
		s.stop, t.standIns = stop, append(t.standIns, s)
	}
	for _, p := range started {
		if err := p.awaitReady(ctx, t.Case); err != nil {
			return err
		}
	}
	if len(started) == 0 {
		return nil
	}
	if err := t.settle(ctx, 0); err != nil {
		return fmt.Errorf("after the subject started: %w. Its last output:\n%s", err, started[0].log.Tail())
	}
	return nil
}

func (t *trial) dismissFakes() {
	for _, s := range t.standIns {
		s.stop()
	}
	for _, s := range t.standIns {
		<-s.Done()
		s.actor.Leave()
	}
	t.standIns = nil
}

func (t *trial) program(spec *matrix.Process) *program {
	if i := slices.IndexFunc(t.worker.programs, func(p *program) bool { return p.spec == spec }); i >= 0 {
		return t.worker.programs[i]
	}
	return nil
}

func (t *trial) actorName(role string) string {
	if spec := t.process(role); spec != nil {
		return spec.Name
	}
	return history.FakeName(role)
}

// tend is called by every wait. It starts again what a fault has killed, and ends the wait if anything else has died.
func (t *trial) tend(ctx context.Context) error {
	if err := t.hub.recorder.Err(); err != nil {
		return err
	}
	for i, p := range t.worker.programs {
		if p.exit() != "" {
			return errSubjectEnded
		}
		if !p.crashed.Load() {
			continue
		}
		p.stop(0)
		successor, err := launch(t.Case, p.spec, t.hub, p.log)
		if err != nil {
			return err
		}
		t.note("restarts", p.spec.Name, "")
		t.worker.programs[i], t.rested = successor, time.Time{}
		if err := successor.awaitReady(ctx, t.Case); successor.exit() != "" {
			return errSubjectEnded
		} else if err != nil {
			return err
		}
		t.restarted = time.Now()
	}
	return nil
}

func (t *trial) restart(ctx context.Context, role string) error {
	p := t.program(t.process(role))
	p.crash()
	// A process that cannot reach the API server cannot start.
	for _, fault := range t.faults {
		if fault.Actor == p.spec.Name && (fault.Do == matrix.Partition || fault.Met() != nil) {
			fault.Lift()
		}
	}
	return t.tend(ctx)
}

// tell waits like any other step, because a fake may first need something from the subject.
func (t *trial) tell(ctx context.Context, step matrix.Step) error {
	command, err := t.parseMessage(step)
	if err != nil {
		return err
	}
	t.note("tells", step.Tell.Role, step.Tell.Do+" "+showArguments(step.Tell.With))
	fake := t.standIns[slices.IndexFunc(t.standIns, func(s *standIn) bool { return s.role == step.Tell.Role })]
	commandCtx, cancel := context.WithCancel(ctx)
	finished := make(chan struct{})
	var commandErr error
	go func() {
		defer close(finished)
		commandErr = command(commandCtx, fake.Fake)
	}()
	patience, began := t.subject().Budgets.Patience, time.Now()
	if step.Optional {
		patience = 0
	}
	_, err = t.await(ctx, patience, func() (bool, error) {
		select {
		case <-finished:
			return true, nil
		default:
			return step.Optional && t.excused(time.Since(began)), nil
		}
	})
	cancel()
	<-finished
	if err == nil && !step.Optional {
		err = commandErr
	}
	if err != nil {
		return err
	}
	_, err = t.hub.drain(ctx)
	t.cursor = t.hub.recorder.Latest()
	return err
}

func showArguments(arguments matrix.Object) string {
	if len(arguments) == 0 {
		return ""
	}
	return match.Show(arguments)
}

func (c *Case) subject() Subject { return c.plan.options.Subject }
