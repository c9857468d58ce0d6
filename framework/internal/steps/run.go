// Package steps runs the script of one cell and records what happened. It sets no outcome.
package steps

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/actor"
	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/framework/internal/endstate"
	"github.com/fleetproof/fleetproof/framework/internal/plan"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/framework/internal/recorder"
	"github.com/fleetproof/fleetproof/framework/internal/settle"
	"github.com/fleetproof/fleetproof/framework/internal/testbed"
	"github.com/fleetproof/fleetproof/matrix"
)

// Batch is what the cells that run at once share.
type Batch struct {
	Bed      *testbed.Bed
	Set      *actor.Set
	Detector *settle.Detector
	Schemas  contract.Schemas
	Began    time.Time
	// Tokens holds that of each cell. It is empty for a cell that is alone, and so sees everything.
	Tokens []string
}

// Run is one run of one case.
type Run struct {
	*plan.Case
	Batch
	// Calm is set for a swept case that has to end as its calm runs do. It gets CalmPatience at rest to get there.
	Calm         *endstate.Calm
	CalmPatience time.Duration
	// LastRest is the least time for which the cell waits after its last step.
	LastRest time.Duration
	// cursors holds the hub's and then each member's.
	cursors []*clusterCursor
	faults  []injectedFault
	saved   matrix.Object
	// commands holds those in the background by name, and exported the metrics of which a sample has been seen.
	commands map[string]*actor.Command
	exported map[string]bool
	// rest is the silence in which the actors last settled, and zero once a step has done anything since.
	rest record.Silence
	// current is the step under way, for progress reports.
	current atomic.Pointer[matrix.Step]
	// cell holds what the steps themselves know. Record adds the rest.
	cell record.Cell
}

// clusterCursor is how far a run has come on one cluster.
type clusterCursor struct {
	*testbed.Cluster
	view *recorder.View
	// reached is the revision that the steps have come to, and checked where the last expectation ended.
	reached, checked uint64
	rests            []history.Rest
}

// errCheckFailed stops the steps. The judge finds the failure again in the record.
var errCheckFailed = errors.New("the check did not hold")

// New returns a run that has not begun. The recorders must have been reset with the batch's tokens.
func New(c *plan.Case, batch Batch) *Run {
	r := &Run{
		Case: c, Batch: batch, saved: matrix.Object{}, commands: map[string]*actor.Command{}, exported: map[string]bool{},
		cell: record.Cell{Began: batch.Began, Actors: c.Actors(), Settings: c.Settings},
	}
	if len(batch.Tokens) > 0 {
		r.cell.Token = c.Cell.Token()
		r.cell.Others = slices.DeleteFunc(slices.Clone(batch.Tokens), func(token string) bool { return token == r.cell.Token })
	}
	for _, cluster := range batch.Bed.Fixed() {
		r.cursors = append(r.cursors, &clusterCursor{Cluster: cluster, view: cluster.Recorder.View(r.cell.Token)})
	}
	return r
}

// Play runs the steps, as far as the first that fails.
func (r *Run) Play(ctx context.Context) {
	defer r.current.Store(nil)
	err := r.play(ctx)
	switch {
	case errors.Is(err, errCheckFailed):
		// The checks before the one that failed have to hold until now.
		r.cell.End = r.mark()
	case err != nil:
		r.cell.Error, r.cell.SubjectEnded = err.Error(), errors.Is(err, actor.ErrSubjectEnded)
	}
}

// Current returns the step under way, or nil.
func (r *Run) Current() *matrix.Step { return r.current.Load() }

func (r *Run) play(ctx context.Context) error {
	for _, written := range r.Script.Steps {
		if r.current.Store(&written); r.Script.Paced {
			if err := r.settle(ctx, 0); err != nil {
				return err
			}
		}
		began := r.mark()
		bound, err := r.Script.Bind(written, r.saved)
		if err != nil {
			return err
		}
		step := record.Step{Step: bound, Index: len(r.cell.Steps), Began: *began}
		if err = r.do(ctx, &step); step.Ended == nil && (err == nil || errors.Is(err, errCheckFailed)) {
			step.Ended = r.mark()
		}
		if r.cell.Steps = append(r.cell.Steps, step); err != nil {
			return fmt.Errorf("%s (%s): %w", step.Name, step.Position, err)
		}
		if r.cell.Token != "" {
			// A subject that serves one cell after another is not stuck, however long the last has to wait.
			r.Detector.Progressed()
		}
	}
	r.liftLasting()
	if err := r.linger(ctx); err != nil {
		return err
	}
	if err := r.awaitCalmEnd(ctx); err != nil {
		return err
	}
	r.cell.End = r.mark()
	return nil
}

func (r *Run) do(ctx context.Context, step *record.Step) error {
	switch {
	case step.ReadsMetric():
		return r.metric(ctx, step)
	case step.NoWrites != nil:
		// The judge looks for the writes. Later steps can run whatever it finds.
		step.Saved = maps.Clone(r.saved)
		return r.settle(ctx, r.hold())
	case step.Finish != nil:
		return r.finish(ctx, step, r.commands[step.Finish.Of])
	case step.Eventually != nil:
		return r.eventually(ctx, step)
	case step.Holds != nil || step.Never != nil:
		return r.holds(ctx, step)
	case step.Settle != nil:
		if err := r.settle(ctx, 0); err != nil {
			return err
		}
		return r.advance(ctx, nil)
	case step.Converge != nil:
		return r.converge(ctx, step)
	case step.Await != "":
		return r.awaitFault(ctx, step)
	}
	r.restartSilence()
	defer r.restartSilence()
	if err := r.advance(ctx, nil); err != nil {
		return err
	}
	switch {
	case step.Tell != nil:
		return r.tell(ctx, step.Step)
	case step.Run != nil:
		return r.runCommand(ctx, step)
	case step.Fault != nil:
		return r.inject(step.Step)
	case step.Lift != "":
		r.lift(step.Lift)
		return nil
	case step.Name == record.Upgrade:
		r.note("upgrades", "the subject", "from its previous release")
		return r.Set.Upgrade(ctx)
	case step.Restart != "":
		return r.restart(ctx, step.Restart)
	}
	return r.write(ctx, step)
}

func (r *Run) cursor(step matrix.Step) *clusterCursor {
	return r.cursors[matrix.MembersFor(step.Cluster)]
}

// advance moves the cursor to the present on every cluster but one, which may be nil.
func (r *Run) advance(ctx context.Context, except *clusterCursor) error {
	if len(r.cursors) == 1 && except != nil {
		return nil
	}
	err := r.Set.CatchUp(ctx)
	for _, cursor := range r.cursors {
		if cursor != except {
			cursor.reached = cursor.Recorder.Latest()
		}
	}
	return err
}
