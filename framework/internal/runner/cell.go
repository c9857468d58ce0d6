package runner

import (
	"context"
	"fmt"
	"maps"
	"sync/atomic"
	"time"

	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/framework/internal/evidence"
	"github.com/fleetproof/fleetproof/framework/internal/judge"
	"github.com/fleetproof/fleetproof/framework/internal/plan"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/framework/internal/steps"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

// cell is one case on its way to a result.
type cell struct {
	*plan.Case
	attempt
	run *steps.Run
	// record is nil until the steps have been judged.
	record *record.Cell
	spec   judge.Spec
	// comparison is what the end of a swept cell is held to.
	comparison judge.Comparison
	result     judge.Judgement
	// published is the result as it was saved: scrubbed, and with its timeline.
	published reports.Result
	// missed keeps faultMissed once the record has been let go.
	missed bool
	// mutantHit is true if the case's mutant did anything, and mutantFault says why it could not be applied.
	mutantHit   bool
	mutantFault error
}

// judgingTime bounds the judging of one cell.
const judgingTime = time.Minute

// judge returns an error if it had to leave an invariant in Go running, which cannot be stopped.
func (c *cell) judge(ctx context.Context, schemas contract.Schemas) error {
	limit := judgingTime + time.Duration(len(c.Script.Steps))*50*time.Millisecond
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("judging took more than %s", limit))
	defer cancel()
	var current atomic.Value
	current.Store("the steps")
	c.spec = judge.Spec{
		Contract: c.Contract, Cell: c.Cell, Script: c.Script, Processes: c.Processes, OwnCRDs: c.Plan.IsReal(matrix.SchemaRole),
		Gaps: c.Plan.Subject.KnownGaps, Swept: c.Swept, Blank: c.NotRun(), Schemas: schemas,
		ReactsWithin: c.Plan.Subject.ReactsWithin, Silence: c.Plan.Timing.Silence(c.Case), Probed: c.lateWrite > 0,
		Comparison: c.comparison, Settle: c.Plan.Subject.Budgets.Settle,
	}
	// What an earlier run saw is still true of the subject.
	c.spec.Blank.Silences = maps.Clone(c.silences)
	spec, done := c.spec, make(chan judge.Judgement, 1)
	spec.Stop = func(check string) error { current.Store(check); return context.Cause(ctx) }
	go func() { done <- judge.Cell(spec, c.record) }()
	select {
	case c.result = <-done:
		return nil
	case <-ctx.Done():
	}
	select {
	case c.result = <-done:
		return nil
	case <-time.After(time.Second):
		return fmt.Errorf("judge %s by %s: %w", c.ID, current.Load(), context.Cause(ctx))
	}
}

// faultMissed is true for a swept case whose fault met nothing, because the subject wrote less this time.
func (c *cell) faultMissed() bool { return c.record != nil && c.result.Outcome == reports.Unsupported }

func (c *cell) needsEvidence() bool {
	return c.record != nil && c.result.Outcome != reports.Passed && !c.faultMissed()
}

// publish scrubs the result, and saves it with its evidence if the plan has a folder for that.
func (c *cell) publish() error {
	c.discountMutant()
	var shown *record.Cell
	if c.needsEvidence() {
		shown = c.record
	}
	var files map[string][]byte
	if c.published = c.result.Result; shown != nil || c.result.Message != "" {
		c.published, files = evidence.Publish(c.result.Result, c.result.Causes, shown, c.Contract.Kinds, c.Plan.Scrubber)
		c.published.Chart = evidence.Chart(shown, c.result.Causes, c.Contract.Delivery)
	}
	if c.Plan.Out == "" || c.IsCalm || c.faultMissed() {
		return nil
	}
	if len(files) > 0 {
		c.published.Evidence = reports.CellDir(c.ID)
	}
	if err := c.published.Save(c.Plan.Out, files); err != nil {
		return fmt.Errorf("save the result: %w", err)
	}
	return nil
}
