package judge

import (
	"slices"

	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/reports"
)

// Teardown adds what the record holds of teardown to a result of Cell. A runner that has judged the
// steps calls it on the longer record, and gets what Cell would return for that.
func Teardown(spec Spec, cell *record.Cell, result reports.Result) reports.Result {
	if result.Outcome != reports.Passed && result.Outcome != reports.KnownGap {
		return result
	}
	j := &judgement{Spec: spec, record: cell, verdict: verdict{failures: slices.Clone(result.Failures)}}
	if !slices.ContainsFunc(result.Failures, func(failure reports.Failure) bool { return failure.Check == contract.StaysUp }) {
		for _, breach := range j.downtime(true) {
			j.charge(staysUp, breach)
		}
	}
	if len(j.failures)+len(j.errors) > len(result.Failures) {
		result.Failures = nil
		j.conclude(&result, spec.namedGaps(), spec.Gaps)
	}
	return result
}
