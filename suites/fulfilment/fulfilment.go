// Package fulfilment binds the provisional fulfilment contract to its fakes and invariants.
package fulfilment

import (
	"cmp"
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/fleetproof/fleetproof/apis"
	clusterv1beta1 "github.com/fleetproof/fleetproof/apis/cluster/v1beta1"
	"github.com/fleetproof/fleetproof/fakes"
	"github.com/fleetproof/fleetproof/fakes/approver"
	"github.com/fleetproof/fleetproof/framework"
	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/suites/claim"
)

// The clauses that Go invariants judge.
const (
	clauseMatches    = "PROVIDER-6"
	clauseOneCluster = "PROVIDER-7"
	clauseJoined     = "PROVIDER-10"
)

// Contract returns the fulfilment contract.
func Contract() (*framework.Contract, error) {
	definition, err := matrix.Bundled("fulfilment")
	if err != nil {
		return nil, err
	}
	crds, cast := framework.CRDsOf(definition, apis.FulfilmentCRDs()), claim.Fakes()
	cast["approver"] = framework.Fake{Configure: configureApprover, Parse: parseForApprover}
	return &framework.Contract{
		// Nothing of this layer is published, so there is one schema.
		Contract: definition, CRDs: crds, BundledCRDs: map[string]framework.CRDs{"as-published": crds, "hardened": crds}, Fakes: cast,
		Invariants: append(claim.ProvisionerInvariants(clauseMatches, clauseOneCluster),
			framework.Invariant{
				Name: "joined-cluster-stays", Expected: "a cluster that has ever joined is never deprovisioned", Judge: joinedDeletions,
				Clauses: []string{clauseJoined}, Kinds: []string{clusterv1beta1.KindMemberCluster},
			}),
	}, nil
}

// joinedDeletions makes no allowance for a cache: the cluster is gone all the same.
func joinedDeletions(cell *history.Cell) (breaches []history.Breach) {
	joined := map[types.UID]bool{}
	for _, version := range cell.Hub.Versions {
		if version.Kind != clusterv1beta1.KindMemberCluster {
			continue
		}
		var cluster clusterv1beta1.MemberCluster
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(version.Object.Object, &cluster); err != nil {
			return []history.Breach{{Seen: fmt.Sprintf("%s does not fit its type: %v", version.Name(), err)}}
		}
		if agent := cluster.Status.Agent(clusterv1beta1.MemberAgent); agent != nil && meta.IsStatusConditionTrue(agent.Conditions, clusterv1beta1.ConditionJoined) {
			joined[cluster.UID] = true
		}
		if version.Deletes() && joined[cluster.UID] && version.Author != history.Scenario {
			breaches = append(breaches, history.Breach{Clause: clauseJoined, Author: version.Author, Seen: version.Author + " deleted " + version.Name() + ", which had joined"})
		}
	}
	return breaches
}

func configureApprover(options matrix.Arguments, _ framework.Company) (framework.StartFake, error) {
	chosen := struct {
		Mode approver.Mode `yaml:"mode"`
	}{approver.Approve}
	if err := options.Decode(&chosen); err != nil {
		return nil, err
	}
	return func(ctx context.Context, access framework.Access) (fakes.Fake, error) {
		return approver.Start(ctx, access.Hub, approver.Options{Mode: chosen.Mode})
	}, options.Position.Known("mode", string(chosen.Mode), []string{string(approver.Approve), string(approver.Deny), string(approver.Manual)})
}

func parseForApprover(do string, with matrix.Arguments) (framework.Command, error) {
	var message struct {
		Claim string `yaml:"claim,required"`
	}
	err := cmp.Or(with.Position.Known("message", do, []string{"Approve", "Deny"}), with.Decode(&message))
	return func(ctx context.Context, fake fakes.Fake) error {
		if do == "Approve" {
			return fake.(*approver.Approver).Approve(ctx, message.Claim)
		}
		return fake.(*approver.Approver).Deny(ctx, message.Claim)
	}, err
}
