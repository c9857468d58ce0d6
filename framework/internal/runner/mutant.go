package runner

import "github.com/fleetproof/fleetproof/reports"

// discountMutant keeps a mutant from getting the credit for a failure that it cannot have caused.
func (c *cell) discountMutant() {
	switch result := &c.result.Result; {
	case c.Mutant == nil || c.record == nil || c.mutantHit:
	case c.mutantFault != nil:
		result.Outcome, result.Message = reports.Error, c.mutantFault.Error()
	case result.Outcome == reports.Failed:
		result.Outcome, result.Message = reports.Error, "the cell failed although its mutant dropped, changed and hid nothing"
	case result.Outcome == reports.Passed:
		result.Message = "the mutant dropped, changed and hid nothing"
	}
}
