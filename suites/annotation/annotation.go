// Package annotation binds the annotation placement contract to its CRDs and fakes. Its invariants are in its YAML.
package annotation

import (
	"slices"

	"github.com/fleetproof/fleetproof/apis"
	"github.com/fleetproof/fleetproof/framework"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/suites/claim"
)

// Contract returns the annotation contract.
func Contract() (*framework.Contract, error) {
	definition, err := matrix.Bundled("annotation")
	if err != nil {
		return nil, err
	}
	published := framework.CRDsOf(definition, apis.CRDs())
	hardened := slices.Concat(framework.CRDsOf(definition, apis.HardenedCRDs()), rolloutCRDs())
	return &framework.Contract{
		Contract: definition, CRDs: published, BundledCRDs: map[string]framework.CRDs{"as-published": published, "hardened": hardened},
		// One cell follows a policy on to its claim and cluster.
		Fakes: claim.Fakes(),
	}, nil
}
