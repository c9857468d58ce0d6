package plan

import (
	"slices"

	"github.com/fleetproof/fleetproof/framework/internal/contract"
)

// uncoveredCRDs names the CRDs that the subject brings and that none of the judged contracts has a kind for.
func (p *Plan) uncoveredCRDs(judged []*contract.Contract) (names []string) {
	for definition, crds := range p.CRDs {
		for _, crd := range crds {
			covers := func(c *contract.Contract) bool { return len(contract.CRDsOf(c.Contract, contract.CRDs{crd})) > 0 }
			if !slices.Contains(definition.CRDs, crd) && !slices.ContainsFunc(judged, covers) {
				names = append(names, crd.Name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
