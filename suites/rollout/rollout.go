// Package rollout binds the rollout contract to its CRDs and fakes. Its invariants are in its YAML.
package rollout

import (
	"cmp"
	"context"

	"github.com/fleetproof/fleetproof/fakes"
	"github.com/fleetproof/fleetproof/fakes/stageapprover"
	"github.com/fleetproof/fleetproof/framework"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/suites/placement"
)

// Contract returns the rollout contract.
func Contract() (*framework.Contract, error) {
	definition, err := matrix.Bundled("rollout")
	if err != nil {
		return nil, err
	}
	crds, err := placement.CRDs(definition)
	contract := &framework.Contract{
		Contract: definition, CRDs: crds, BundledCRDs: map[string]framework.CRDs{"as-published": crds, "hardened": crds},
		Fakes: placement.Fakes(), Delivery: placement.Delivery,
	}
	contract.Fakes["stage-approver"] = framework.Fake{Configure: configureApprover, Parse: parseForApprover}
	return contract, err
}

func configureApprover(arguments matrix.Arguments, _ framework.Company) (framework.StartFake, error) {
	var options struct {
		Stages []string `yaml:"stages"`
	}
	return func(ctx context.Context, access framework.Access) (fakes.Fake, error) {
		return stageapprover.Start(ctx, access.Hub, stageapprover.Options(options))
	}, arguments.Decode(&options)
}

func parseForApprover(do string, with matrix.Arguments) (framework.Command, error) {
	var request struct {
		Namespace string `yaml:"namespace"`
		Name      string `yaml:"name,required"`
	}
	return func(ctx context.Context, fake fakes.Fake) error {
		return fake.(*stageapprover.Approver).Approve(ctx, request.Namespace, request.Name)
	}, cmp.Or(with.Position.Known("message", do, []string{"Approve"}), with.Decode(&request))
}
