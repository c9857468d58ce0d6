package judge

import (
	"slices"

	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/framework/internal/endstate"
	"github.com/fleetproof/fleetproof/reports"
)

// Comparison is what the end of a swept cell is held to.
type Comparison struct {
	// Clause is empty for a cell that is held to nothing.
	Clause string
	// Calm is nil if a calm run did not pass. Failure then says how, unless a known gap was the cause.
	Calm    *endstate.Calm
	Failure string
	// Earlier holds the ends of the earlier runs of this cell that differed.
	Earlier []endstate.End
}

// sameEnd fails a cell only for a difference that two of its runs show. It reports whether one run alone has shown any.
func (j *judgement) sameEnd(finished bool) (unconfirmed bool) {
	with := j.Comparison
	if with.Clause == "" {
		return false
	} else if !finished || with.Calm == nil {
		if j.unmadeCheck(contract.SameEnd, with.Clause); finished && with.Failure != "" {
			j.cannotTell("there is no end to compare with, because a calm run of this cell did not pass: " + with.Failure)
		}
		return false
	}
	differences := with.Calm.Differences(endstate.Of(j.record, j.Processes))
	var earlier []string
	for _, end := range with.Earlier {
		earlier = append(earlier, with.Calm.Differences(end)...)
	}
	if (len(differences) == 0) != (len(earlier) == 0) {
		// Another run could lose a failure that this one has.
		if j.unmadeCheck(contract.SameEnd, with.Clause); len(j.failures) == 0 {
			j.cannotTell("only one run of this cell ended differently from the calm runs: " + slices.Concat(differences, earlier)[0])
		}
		return len(j.failures) == 0
	}
	j.exercised(with.Clause)
	j.judged(contract.SameEnd, len(j.subjectVersions()))
	for _, difference := range differences {
		j.add(reports.Failure{
			Clause: with.Clause, Check: contract.SameEnd, Source: j.Cell.Position.String(), Seen: difference,
			Expected: "the cell ends as it does without the fault, and the subject makes and deletes nothing more",
		}, true, "")
	}
	return false
}
