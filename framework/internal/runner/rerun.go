package runner

import (
	"time"

	"github.com/fleetproof/fleetproof/framework/internal/endstate"
	"github.com/fleetproof/fleetproof/reports"
)

// attempt is what earlier runs of a case pass on to the next.
type attempt struct {
	// earlier counts those runs.
	earlier int
	// lateWrite is the judge's, if one of them had any, and silences are the longest that they saw.
	lateWrite time.Duration
	silences  map[string]float64
	// afterLastRest is the whole of such a write's delay, if it followed the last rest.
	afterLastRest time.Duration
	// interrupted is the judge's, if one of them had any. alone is true if the cell has to run without others to settle that.
	interrupted time.Duration
	alone       bool
	// controllers is true if one of them waited for a deletion that only a control plane would finish.
	controllers bool
	// differed holds the ends of those that left in doubt whether the cell ends as its calm runs do.
	differed []endstate.End
}

// maxReruns bounds how often a subject that gets ever slower is given another chance.
const maxReruns = 3

// needsRerun reports whether the cell could not tell, or was judged on too short a rest, and another run would do better.
func (c *cell) needsRerun() bool {
	inDoubt := c.result.LateWrite > 0 || c.result.Interrupted > 0 || c.result.DifferedOnce
	lacksControllers := c.result.NeedsControllers && !c.controllers && c.result.Outcome == reports.Error
	return c.earlier < maxReruns && (inDoubt || lacksControllers || c.Plan.Timing.TooShort(c.Case, c.published))
}

func (c *cell) again() *cell {
	next, late := c.attempt, c.result.LateWrite
	if c.result.AfterLastRest {
		// The teardown of a large batch can take a minute, which is too long to wait at every rest.
		next.afterLastRest, late = max(c.afterLastRest, late), min(late, c.Plan.Subject.Budgets.Patience)
	}
	next.earlier, next.lateWrite, next.silences = c.earlier+1, max(c.lateWrite, late), c.published.Silences
	next.interrupted = max(c.interrupted, c.result.Interrupted)
	// Another cell may have shown since that the subject is that slow, which leaves nothing to measure.
	next.alone = c.alone || c.result.Interrupted > c.Plan.Timing.Silence(c.Case)
	next.controllers = c.controllers || c.result.NeedsControllers
	return &cell{Case: c.Case, attempt: next}
}
