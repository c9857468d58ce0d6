package framework

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/tap"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

// trial is one run of one case.
type trial struct {
	*Case
	worker *Worker
	hub    *site
	began  time.Time

	standIns []*standIn
	faults   []*tap.Fault
	// required holds the faults that have to meet something, with the step of each.
	required map[*tap.Fault]matrix.Step
	saved    matrix.Object
	// cursor is the revision that the steps have reached, and checked where the last expectation ended.
	cursor, checked uint64
	// rested is when the actors last settled, and zero once a step has done anything since.
	// restBegan is when the silence before that began.
	rested, restBegan time.Time
	// restarted is when a process last became ready again, which begins a new silence.
	restarted time.Time
	// ends holds the expectations since the last action, which must still be true at the end.
	ends []matrix.Step
	// stepRevisions holds the latest revision as each step began.
	stepRevisions []uint64
	notes         []reports.Event

	history  *history.Cell
	requests []tap.Request
	watched  map[string][]string
	result   reports.Result
	evidence map[string][]byte
	// vacuous is true for a swept case whose fault met nothing, because the subject wrote less this time.
	vacuous bool
}

// stepFailure is a step's check that did not hold.
type stepFailure struct{ failures []reports.Failure }

func (f *stepFailure) Error() string { return f.failures[0].Seen }

// errSubjectEnded stops the steps. The stays-up invariant reports it.
var errSubjectEnded = errors.New("a process of the subject has ended")

// run returns an error when the worker cannot go on.
func (t *trial) run(ctx context.Context) error {
	t.hub, t.began, t.saved, t.required = t.worker.hub, time.Now(), matrix.Object{}, map[*tap.Fault]matrix.Step{}
	if err := t.assemble(ctx); err != nil {
		t.dismissFakes()
		return err
	}
	err := t.play(ctx)
	var fatal error
	if ctx.Err() == nil {
		fatal = t.judge(ctx, err)
	}
	// A subject's finalizer may guard something that costs money, so an interrupt does not skip this.
	if err := t.tearDown(context.WithoutCancel(ctx)); err != nil && fatal == nil {
		fatal = fmt.Errorf("clean up after %s: %w", t.ID, err)
	}
	t.result.DurationSeconds = seconds(time.Since(t.began))
	return fatal
}

func (t *trial) play(ctx context.Context) error {
	for _, step := range t.script.Steps {
		if t.script.Paced {
			if err := t.settle(ctx, 0); err != nil {
				return err
			}
		}
		t.stepRevisions = append(t.stepRevisions, t.hub.recorder.Latest())
		bound, err := t.script.Bind(step, t.saved)
		if err != nil {
			return err
		}
		if err := t.do(ctx, bound); err != nil {
			return fmt.Errorf("%s (%s): %w", step.Name, step.Position, err)
		}
	}
	t.liftAll()
	if err := t.settle(ctx, t.hold()); err != nil {
		return err
	}
	for _, step := range t.ends {
		if err := t.stillTrue(step); err != nil {
			return err
		}
	}
	return t.checkFaultsHit()
}

func (t *trial) do(ctx context.Context, step matrix.Step) error {
	switch {
	case step.Eventually != nil:
		t.ends = append(t.ends, step)
		return t.eventually(ctx, step)
	case step.Holds != nil || step.Never != nil:
		return t.holds(ctx, step)
	case step.Settle != nil:
		err := t.settle(ctx, 0)
		t.cursor = t.hub.recorder.Latest()
		return err
	case step.Converge != nil:
		return t.converge(ctx, step)
	case step.Await != "":
		return t.awaitFault(ctx, step)
	}
	t.ends, t.rested = nil, time.Time{}
	if _, err := t.hub.drain(ctx); err != nil {
		return err
	}
	t.cursor = t.hub.recorder.Latest()
	switch {
	case step.Tell != nil:
		return t.tell(ctx, step)
	case step.Fault != nil:
		t.inject(step)
		return nil
	case step.Lift != "":
		t.lift(step.Lift)
		return nil
	case step.Restart != "":
		return t.restart(ctx, step.Restart)
	}
	return t.write(ctx, step)
}

// fail describes a failed step.
func (t *trial) fail(step matrix.Step, expected, seen string) error {
	return &stepFailure{[]reports.Failure{{Clause: step.Clause, Check: step.Name, Source: step.Position.String(), Expected: expected, Seen: seen}}}
}

func (t *trial) note(action, object, detail string) {
	t.notes = append(t.notes, reports.Event{Seconds: seconds(time.Since(t.began)), Actor: history.Scenario, Action: action, Object: object, Detail: detail})
}

// snapshot returns the history so far.
func (t *trial) snapshot(ctx context.Context) (*history.Cell, []tap.Request, error) {
	hub, requests, err := t.hub.recorder.History(ctx, t.hub.tap)
	cell := &history.Cell{Hub: hub, Actors: map[string][]string{}, Settings: t.settings}
	for _, spec := range t.processes {
		cell.Actors[spec.Name] = spec.Roles
	}
	for _, role := range slices.Sorted(maps.Keys(t.fakes)) {
		cell.Actors[history.FakeName(role)] = []string{role}
	}
	return cell, requests, err
}
