package suites

import (
	"fmt"

	"github.com/onsi/gomega/gcustom"
	"github.com/onsi/gomega/types"

	"github.com/fleetproof/fleetproof/reports"
)

// KeepTheContract matches a reports.Result that passed, or failed only as a known gap says.
func KeepTheContract() types.GomegaMatcher {
	return gcustom.MakeMatcher(func(result reports.Result) (bool, error) {
		return result.Outcome == reports.Passed || result.Outcome == reports.KnownGap, nil
	}).WithTemplate("The outcome is {{.Actual.Outcome}} for {{.Actual.Explain}}")
}

// Conform matches a *reports.Report in which a role of a contract is conformant.
func Conform(contract, role string) types.GomegaMatcher {
	return gcustom.MakeMatcher(func(report *reports.Report) (bool, error) {
		for _, entry := range report.Contracts {
			for _, candidate := range entry.Roles {
				if entry.Name == contract && candidate.Name == role {
					return candidate.Verdict == reports.Conformant, nil
				}
			}
		}
		return false, fmt.Errorf("the report has no role %q in a contract %q", role, contract)
	}).WithTemplate("Expected {{.Data}} {{.To}} conform:\n{{.Actual.Summary}}", "the "+role+" of "+contract)
}
