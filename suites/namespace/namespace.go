// Package namespace gives the namespace deletion contract its CRDs. Its invariants are in its YAML.
package namespace

import (
	"strings"

	"github.com/fleetproof/fleetproof/framework"
	"github.com/fleetproof/fleetproof/matrix"
)

// Contract returns the namespace contract.
func Contract() (*framework.Contract, error) {
	definition, err := matrix.Bundled("namespace")
	if err != nil {
		return nil, err
	}
	contract := &framework.Contract{Contract: definition}
	for _, kind := range definition.Kinds {
		if strings.HasPrefix(kind.APIVersion, "namespace.fleetproof.dev/") {
			contract.CRDs = append(contract.CRDs, framework.EmptyCRD(kind))
		}
	}
	return contract, nil
}
