package steps

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"

	"github.com/fleetproof/fleetproof/framework/internal/check"
	"github.com/fleetproof/fleetproof/framework/internal/record"
)

// expect starts a step's expectation at a revision. The function that it returns seeks on in all the versions so far.
func (r *Run) expect(step *record.Step, from uint64) (*check.Expectation, func(truth bool) (bool, error)) {
	step.From, step.Saved = from, maps.Clone(r.saved)
	expectation, view := check.NewExpectation(r.Contract.Contract, r.Schemas, r.Script, *step, from), r.cursor(step.Step).view
	return expectation, func(truth bool) (bool, error) {
		found, err := expectation.Seek(view.Versions(expectation.Target.Kind), truth)
		step.Until = expectation.At
		return found, err
	}
}

func (r *Run) eventually(ctx context.Context, step *record.Step) error {
	if err := r.Bed.Drain(ctx); err != nil {
		return err
	}
	cursor, least := r.cursor(step.Step), math.MaxInt
	expectation, seek := r.expect(step, max(cursor.reached, cursor.checked))
	if err := r.await(ctx, step.Step, r.Plan.Subject.Budgets.Patience+expectation.After, func() (bool, error) {
		found, err := seek(true)
		if r.IsMeasurement() && expectation.Shortfall() < least {
			// Under load the subject is busy for as long as it takes, so its budget is for each object.
			least = expectation.Shortfall()
			r.Detector.Progressed()
		}
		return found, err
	}); err != nil {
		return err
	}
	expectation.Save(r.saved)
	cursor.reached, cursor.checked = expectation.At, expectation.At
	return r.advance(ctx, cursor)
}

// holds looks at every state until the subject has settled, so a breach that lasts a moment is seen.
func (r *Run) holds(ctx context.Context, step *record.Step) error {
	cursor := r.cursor(step.Step)
	from := cursor.reached
	if step.Never != nil {
		from = cursor.checked
	}
	expectation, seek := r.expect(step, from)
	// A subject that never settles may have broken the expectation first, which says more.
	unsettled := r.settle(ctx, max(r.hold(), expectation.After))
	latest := cursor.Recorder.Latest()
	broken, err := seek(false)
	if broken && err == nil {
		return errCheckFailed
	}
	if err = cmp.Or(err, unsettled); err != nil {
		return err
	}
	expectation.Save(r.saved)
	// The cursor stays, so that several holds in a row cover the same stretch.
	cursor.checked = latest
	return nil
}

func (r *Run) converge(ctx context.Context, step *record.Step) error {
	r.liftLasting()
	if err := r.settle(ctx, 0); err != nil {
		return err
	}
	var judged *record.Mark
	var converged bool
	var versions int
	err := r.await(ctx, step.Step, r.Plan.Subject.Budgets.Patience, func() (bool, error) {
		// What other cells write cannot change the answer.
		if count := r.versionCount(); judged == nil || count != versions {
			versions = count
			now := r.mark()
			cell, err := r.Record(ctx)
			if err != nil {
				return false, err
			}
			judged, converged = now, len(check.Convergence(r.Contract).Judge(cell.HistoryUntil(now))) == 0
		}
		// Rules in YAML have to hold at the end too, so a state that the subject only passes through will not do.
		return converged && (len(r.Contract.ConvergenceRules) == 0 || r.Detector.AtRest()), nil
	})
	if err == nil || errors.Is(err, errCheckFailed) {
		step.Ended = judged
	}
	return err
}

func (r *Run) versionCount() (count int) {
	for _, cursor := range r.cursors {
		count += cursor.view.Len()
	}
	return count
}
