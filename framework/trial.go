package framework

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/recorder"
	"github.com/fleetproof/fleetproof/framework/internal/tap"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

// trial is one run of one case.
type trial struct {
	*Case
	stage *stage
	// tracks holds the hub's and then each member's.
	tracks []*track

	faults []*tap.Fault
	// required holds the faults that have to meet something, with the step of each.
	required map[*tap.Fault]matrix.Step
	saved    matrix.Object
	// rested is when the actors last settled, and zero once a step has done anything since.
	rested time.Time
	// ends holds the expectations since the last action, which must still be true at the end.
	ends []matrix.Step

	notesMu sync.Mutex
	notes   []reports.Event

	history  *history.Cell
	result   reports.Result
	evidence map[string][]byte
	// vacuous is true for a swept case whose fault met nothing, because the subject wrote less this time.
	vacuous bool
}

// track is how far a trial has come on one cluster. Revisions of different clusters are never compared.
type track struct {
	*site
	view *recorder.View
	// cursor is the revision that the steps have reached, and checked where the last expectation ended.
	cursor, checked uint64
	// stepRevisions holds the latest revision as each step began.
	stepRevisions []uint64
	rests         []history.Rest

	// These are as of the last snapshot.
	versions []history.Version
	requests []tap.Request
	// watched holds the kinds that each process was watching.
	watched map[string][]string
}

// stepFailure is a step's check that did not hold.
type stepFailure struct{ failures []reports.Failure }

func (f *stepFailure) Error() string { return f.failures[0].Seen }

// token is empty for a cell that is alone, and so sees everything.
func (t *trial) token() string {
	if len(t.stage.trials) == 1 {
		return ""
	}
	return t.cell.Token()
}

func (t *trial) begin() {
	t.saved, t.required = matrix.Object{}, map[*tap.Fault]matrix.Step{}
	for _, site := range t.stage.fixedSites() {
		t.tracks = append(t.tracks, &track{site: site, view: site.recorder.View(t.token())})
	}
}

func (t *trial) track(step matrix.Step) *track { return t.tracks[matrix.MembersFor(step.Cluster)] }

// advance moves the cursor to the present on every cluster but one, which may be nil.
func (t *trial) advance(ctx context.Context, except *track) error {
	if len(t.tracks) == 1 && except != nil {
		return nil
	}
	err := t.stage.catchUp(ctx)
	for _, track := range t.tracks {
		if track != except {
			track.cursor = track.recorder.Latest()
		}
	}
	return err
}

func (t *trial) play(ctx context.Context) error {
	for _, step := range t.script.Steps {
		if t.script.Paced {
			if err := t.settle(ctx, 0); err != nil {
				return err
			}
		}
		for _, track := range t.tracks {
			track.stepRevisions = append(track.stepRevisions, track.recorder.Latest())
		}
		bound, err := t.script.Bind(step, t.saved)
		if err != nil {
			return err
		}
		if err := t.do(ctx, bound); err != nil {
			return fmt.Errorf("%s (%s): %w", step.Name, step.Position, err)
		}
	}
	t.liftAll()
	if err := t.linger(ctx); err != nil {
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
		if err := t.settle(ctx, 0); err != nil {
			return err
		}
		return t.advance(ctx, nil)
	case step.Converge != nil:
		return t.converge(ctx, step)
	case step.Await != "":
		return t.awaitFault(ctx, step)
	}
	t.ends = nil
	t.stir()
	defer t.stir()
	if err := t.advance(ctx, nil); err != nil {
		return err
	}
	switch {
	case step.Tell != nil:
		return t.tell(ctx, step)
	case step.Fault != nil:
		return t.inject(step)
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
	if step.Cluster != "" && step.Cluster != matrix.Hub {
		expected += ", on " + step.Cluster
	}
	return &stepFailure{[]reports.Failure{{Clause: step.Clause, Check: step.Name, Source: step.Position.String(), Expected: expected, Seen: seen}}}
}

func (t *trial) note(action, object, detail string) {
	t.notesMu.Lock()
	defer t.notesMu.Unlock()
	t.notes = append(t.notes, reports.Event{Seconds: seconds(time.Since(t.stage.began)), Actor: history.Scenario, Action: action, Object: object, Detail: detail})
}

// snapshot returns the history so far.
func (t *trial) snapshot(ctx context.Context) (*history.Cell, error) {
	cell := &history.Cell{Actors: t.actors(), Settings: t.settings}
	for _, track := range t.tracks {
		versions, requests, err := t.stage.historyOf(ctx, track.site, track.view)
		if err != nil {
			return nil, fmt.Errorf("cluster %s failed, not the subject: %w", track.Name, err)
		}
		track.versions, track.requests = versions, requests
		cell.Members = append(cell.Members, &history.Cluster{Versions: versions, Rests: track.rests})
	}
	cell.Hub, cell.Members = cell.Members[0], cell.Members[1:]
	return cell, nil
}

// ownRequests leaves out those that concern the cells beside this one.
func (t *trial) ownRequests(track *track) []tap.Request {
	return slices.DeleteFunc(slices.Clone(track.requests), func(request tap.Request) bool {
		owner := matrix.TokenOf(request.Namespace, request.Name)
		return t.token() != "" && owner != "" && owner != t.token()
	})
}

// actors gives a helper the roles of the processes that it serves, so that its writes are judged as theirs.
func (c *Case) actors() map[string][]string {
	actors := map[string][]string{}
	var served []string
	for _, spec := range c.processes {
		served = append(served, spec.Roles...)
		if actors[spec.Name] = spec.Roles; len(spec.Roles) == 0 {
			actors[spec.Name] = slices.Clone(served)
		}
	}
	for role := range maps.Keys(c.fakes) {
		actors[history.FakeName(role)] = []string{role}
	}
	return actors
}
