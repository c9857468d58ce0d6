package runner

import (
	"fmt"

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
	run *steps.Run
	// record is nil until the steps have been judged.
	record *record.Cell
	// result is the judge's. published is that result as it was saved: scrubbed, and with its timeline.
	result, published reports.Result
}

func (c *cell) spec() judge.Spec {
	return judge.Spec{
		Contract: c.Contract, Cell: c.Cell, Script: c.Script, Processes: c.Processes, OwnCRDs: c.Plan.IsReal(matrix.SchemaRole),
		Gaps: c.Plan.Subject.KnownGaps, Swept: c.Swept, Blank: c.NotRun(),
	}
}

// faultMissed is true for a swept case whose fault met nothing, because the subject wrote less this time.
func (c *cell) faultMissed() bool { return c.record != nil && c.result.Outcome == reports.Unsupported }

func (c *cell) needsEvidence() bool {
	return c.record != nil && c.result.Outcome != reports.Passed && !c.faultMissed()
}

// publish scrubs the result, and saves it with its evidence if the plan has a folder for that.
func (c *cell) publish() error {
	var shown *record.Cell
	if c.needsEvidence() {
		shown = c.record
	}
	var files map[string][]byte
	if c.published = c.result; shown != nil || c.result.Message != "" {
		c.published, files = evidence.Publish(c.result, shown, c.Contract.Kinds, c.Plan.Scrubber)
	}
	if c.Plan.Out == "" || c.faultMissed() {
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
