package runner

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/fleetproof/fleetproof/framework/internal/endstate"
	"github.com/fleetproof/fleetproof/framework/internal/judge"
	"github.com/fleetproof/fleetproof/framework/internal/plan"
	"github.com/fleetproof/fleetproof/reports"
)

// calmRuns is how many show what varies by itself. A difference is held against the subject only after moreCalmRuns in all.
const calmRuns, moreCalmRuns = 3, 5

// calm holds the calm runs of one case. Workers share it, since any of them may get a swept case that has to run again.
type calm struct {
	mu   sync.Mutex
	ends []endstate.End
	// last is the outcome of the latest run, and failure says what went wrong in it.
	last    reports.Outcome
	failure string
}

// compareWithCalm gives a swept cell what its end is held to, and first makes the calm runs that are lacking.
func (w *Worker) compareWithCalm(ctx context.Context, c *cell) error {
	if c.SameEnd == "" || c.Unsupported != "" {
		return nil
	}
	shared, _ := w.calm.LoadOrStore(c.Origin, &calm{last: reports.Passed})
	runs, wanted := shared.(*calm), calmRuns
	if len(c.differed) > 0 {
		wanted = moreCalmRuns
	}
	runs.mu.Lock()
	defer runs.mu.Unlock()
	for len(runs.ends) < wanted && runs.last == reports.Passed {
		last, err := w.runUntilJudged(ctx, &cell{Case: c.Origin.Calm(len(runs.ends) + 1)})
		if err != nil {
			return err
		}
		if runs.last, runs.failure = last.published.Outcome, failureOf(last.published); runs.last == reports.Passed {
			runs.ends = append(runs.ends, endstate.Of(last.record, last.Processes))
		}
	}
	if c.comparison = (judge.Comparison{Clause: c.SameEnd, Earlier: c.differed, Failure: runs.failure}); runs.last == reports.Passed {
		c.comparison.Calm = endstate.Learn(c.Contract.Contract, runs.ends)
		remarkIgnored(c.Case, c.comparison.Calm)
	}
	return nil
}

func failureOf(result reports.Result) string {
	if result.Outcome == reports.Passed || result.Outcome == reports.KnownGap {
		return ""
	}
	text := string(result.Outcome)
	for _, failure := range result.Failures {
		text += fmt.Sprintf("; %s broken at %s: %s", failure.Clause, failure.Check, failure.Seen)
	}
	return strings.TrimSuffix(text+"; "+result.Message, "; ")
}

func remarkIgnored(c *plan.Case, calm *endstate.Calm) {
	for _, ignored := range calm.Ignored() {
		c.Plan.Observed.Remark(fmt.Sprintf("In contract %s, same-end ignores %s.", c.Contract.Name, c.Plan.Scrub(ignored)))
	}
}
