// Package work binds the drift and takeover contract to its fake and invariants.
package work

import (
	"context"

	"github.com/fleetproof/fleetproof/apis"
	"github.com/fleetproof/fleetproof/fakes"
	"github.com/fleetproof/fleetproof/fakes/workapplier"
	"github.com/fleetproof/fleetproof/framework"
	"github.com/fleetproof/fleetproof/matrix"
)

const roleApplier = "work-applier"

// The clauses that invariants judge.
const (
	clauseTakeover = "APPLIER-5"
	clauseSurvives = "APPLIER-11"
	clauseSecret   = "APPLIER-18" //nolint:gosec // It names a clause.
)

// Contract returns the work contract.
func Contract() (*framework.Contract, error) {
	definition, err := matrix.Bundled("work")
	if err != nil {
		return nil, err
	}
	return &framework.Contract{
		Contract: definition,
		CRDs:     append(framework.CRDsOf(definition, apis.CRDs()), framework.EmptyCRD(definition.Kind("Gadget"))),
		Fakes:    map[string]framework.Fake{roleApplier: {Configure: configureApplier}},
		Invariants: []framework.Invariant{
			{Name: "takeover-is-permitted", Expected: "an object that the Work does not own is written only by a permitted takeover", Judge: forbiddenWrites, Clauses: []string{clauseTakeover}},
			{Name: "reported-object-survives", Expected: "an object that only ever had diffs reported is never deleted", Judge: reportedDeletions, Clauses: []string{clauseSurvives}},
			{Name: "secret-stays-secret", Expected: "a Secret's value never reaches a status", Judge: leakedSecrets, Clauses: []string{clauseSecret}},
		},
	}, nil
}

func configureApplier(options matrix.Arguments, _ framework.Company) (framework.StartFake, error) {
	return func(ctx context.Context, access framework.Access) (fakes.Fake, error) {
		return workapplier.Start(ctx, access.Hub, workapplier.Options{Cluster: access.HomeName, Member: access.Home})
	}, options.Decode(&struct{}{})
}
