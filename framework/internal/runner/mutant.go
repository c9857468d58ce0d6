package runner

import "github.com/fleetproof/fleetproof/reports"

// MutantIdle is the message of a cell that passed under a mutant which met nothing.
const MutantIdle = "the mutant dropped, changed and hid nothing"

// discountMutant keeps a mutant from getting the credit for a failure that it cannot have caused.
func (c *cell) discountMutant() {
	switch result := &c.result.Result; {
	case c.Mutant == nil || c.record == nil || c.mutantHit:
	case c.mutantFault != nil:
		result.Outcome, result.Message = reports.Error, c.mutantFault.Error()
	case result.Outcome == reports.Failed:
		result.Outcome, result.Message = reports.Error, "the cell failed although its mutant dropped, changed and hid nothing"
	case result.Outcome == reports.Passed:
		result.Message = MutantIdle
	}
}
