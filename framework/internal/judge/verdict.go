package judge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

// maxShown is how many failures of one sort, and how many errors, a result gives.
const maxShown = 5

// verdict collects what is held against the subject, and what keeps the harness from telling.
type verdict struct {
	failures []reports.Failure
	// errors say why the harness cannot tell.
	errors []string
	// brokenByOthers is true once a fake or a step has broken the contract, which may be why the subject did.
	brokenByOthers bool
}

func (v *verdict) cannotTell(reason string) { v.errors = append(v.errors, reason) }

func (v *verdict) add(failure reports.Failure, bySubject bool, culprit string) {
	if !bySubject {
		v.brokenByOthers = true
		v.errors = append(v.errors, fmt.Sprintf("%s, not the subject, broke %s at %s: expected %s; seen: %s",
			culprit, failure.Clause, failure.Check, failure.Expected, failure.Seen))
	} else if !slices.Contains(v.failures, failure) {
		v.failures = append(v.failures, failure)
	}
}

// conclude is strict about gaps: each failure must be one that a gap describes, and each gap that names the cell must be seen.
func (v *verdict) conclude(result *reports.Result, named, all []matrix.Gap) {
	result.Message = strings.Join(v.errors[:min(len(v.errors), maxShown)], "\n")
	if v.brokenByOthers {
		result.Outcome = reports.Error
		return
	}
	tolerated := slices.Concat(named, slices.DeleteFunc(slices.Clone(all), func(gap matrix.Gap) bool { return !gap.Racy }))
	var unexplained bool
	shown := map[[3]string]int{}
	for _, failure := range v.failures {
		if i := slices.IndexFunc(tolerated, func(gap matrix.Gap) bool { return gap.Explains(failure.Check, failure.Seen) }); i >= 0 {
			failure.Gap = tolerated[i].ID
			if !slices.Contains(result.Gaps, contract.DescribeGap(tolerated[i])) {
				result.Gaps = append(result.Gaps, contract.DescribeGap(tolerated[i]))
			}
		}
		unexplained = unexplained || failure.Gap == ""
		sort := [3]string{failure.Clause, failure.Check, failure.Gap}
		shown[sort]++
		if shown[sort] <= maxShown {
			result.Failures = append(result.Failures, failure)
		}
	}
	closed := slices.IndexFunc(named, func(gap matrix.Gap) bool {
		return !slices.ContainsFunc(v.failures, func(failure reports.Failure) bool { return gap.Explains(failure.Check, failure.Seen) })
	})
	switch {
	case unexplained:
		result.Outcome = reports.Failed
	case len(v.errors) > 0:
		result.Outcome = reports.Error
	case closed >= 0:
		result.Outcome = reports.GapClosed
		result.Message = fmt.Sprintf("gap %s no longer shows here: remove this cell from its entry at %s", named[closed].ID, named[closed].Position)
	case len(v.failures) > 0:
		result.Outcome = reports.KnownGap
	default:
		result.Outcome = reports.Passed
	}
}
