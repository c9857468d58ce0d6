// Package claim binds the cluster claim contract to its fakes and invariants.
package claim

import (
	"github.com/fleetproof/fleetproof/apis"
	clusterv1beta1 "github.com/fleetproof/fleetproof/apis/cluster/v1beta1"
	placementv1alpha1 "github.com/fleetproof/fleetproof/apis/placement/v1alpha1"
	"github.com/fleetproof/fleetproof/framework"
	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/matrix"
)

const (
	roleIssuer      = "issuer"
	roleProvisioner = "provisioner"
	roleHub         = "hub"
	roleMemberAgent = "member-agent"
)

// The clauses that invariants judge.
const (
	clauseIssues        = "ISSUER-3"
	clauseEligible      = "ISSUER-4"
	clauseNoNeedless    = "ISSUER-5"
	clauseWithdraws     = "ISSUER-9"
	clauseNeededStays   = "ISSUER-10"
	clauseRightClaim    = "ISSUER-11"
	clausePolicyLimit   = "ISSUER-12"
	clauseFleetLimit    = "ISSUER-13"
	clauseRotates       = "ISSUER-15"
	clauseMarker        = "ISSUER-17"
	clauseNoOrphan      = "ISSUER-19"
	clauseInvalidPolicy = "ISSUER-23"
	clauseNoLongerAsked = "ISSUER-24"
	clauseNoLoop        = "ISSUER-27"
	clauseFulfils       = "PROVISIONER-3"
	clauseNamesCluster  = "PROVISIONER-4"
	clauseOneCluster    = "PROVISIONER-5"
	clauseFinal         = "PROVISIONER-7"
	clauseOwnClaim      = "PROVISIONER-8"
	clauseLetsGo        = "PROVISIONER-9"
)

// The kinds whose writes an invariant looks at.
var (
	onClaims   = []string{placementv1alpha1.KindClusterClaim}
	onClusters = []string{clusterv1beta1.KindMemberCluster}
)

// Contract returns the claim contract.
func Contract() (*framework.Contract, error) {
	definition, err := matrix.Bundled("claim")
	if err != nil {
		return nil, err
	}
	published := framework.CRDsOf(definition, apis.CRDs())
	return &framework.Contract{
		Contract:    definition,
		CRDs:        published,
		BundledCRDs: map[string]framework.CRDs{"as-published": published, "hardened": framework.CRDsOf(definition, apis.HardenedCRDs())},
		Fakes:       Fakes(),
		Invariants: append(ProvisionerInvariants(clauseNamesCluster, clauseOneCluster),
			invariant("claim-is-needed", "a claim is issued only for a selector that lacks a cluster", onClaims, inEachPolicy(needlessClaims), clauseNoNeedless, clauseIssues, clauseEligible, clauseInvalidPolicy),
			invariant("policy-limit", "a policy never has more claims than its limit", onClaims, inEachPolicy(overPolicyLimit), clausePolicyLimit),
			invariant("fleet-limit", "the fleet never has more claims than its limit", onClaims, overFleetLimit, clauseFleetLimit),
			invariant("needed-claim-stays", "no claim is withdrawn while it is still needed", onClaims, inEachPolicy(earlyWithdrawals(clauseNeededStays)), clauseNeededStays),
			invariant("eligible-before-withdrawal", "only an eligible cluster ends a claim", onClaims, inEachPolicy(earlyWithdrawals(clauseEligible)), clauseEligible),
			invariant("withdrawal-hits-its-claim", "a withdrawal never hits a later claim of the same name", onClaims, inEachPolicy(earlyWithdrawals(clauseRightClaim)), clauseRightClaim),
			invariant("marker-only-advances", "the marker only advances, and never past the newest cluster", onClaims, wrongMarkers, clauseMarker),
			invariant("no-write-loop", "the issuer does not keep undoing its own writes", nil, writeLoops, clauseNoLoop),
			invariant("completed-is-final", "Completed=True is never taken back or repointed", onClaims, revokedCompletions, clauseFinal),
			invariant("answer-hits-its-claim", "a provisioner's write never lands on a later claim of the same name", onClaims, strayAnswers, clauseOwnClaim),
		),
		Convergence: invariant("converges", "nothing is left to do once the faults have lifted", nil, unfinishedWork),
		Latencies:   map[string]framework.Latency{"issue": latency(claimEvent.isIssue, wantsClaim), "withdrawal": latency(claimEvent.isWithdrawal, isSatisfied)},
	}, nil
}

// ProvisionerInvariants returns the two that hold for any provisioner, with the clauses that a contract has for them.
func ProvisionerInvariants(namesCluster, oneCluster string) []framework.Invariant {
	return []framework.Invariant{
		invariant("completed-names-its-cluster", "Completed=True names an existing cluster that matches", onClaims, inEachPolicy(func(s *policyHistory) []history.Breach { return hollowCompletions(s, namesCluster) }), namesCluster),
		invariant("one-cluster-per-claim", "a provisioner makes no more clusters than there have been claims", onClusters, func(c *typedHistory) []history.Breach { return extraClusters(c, oneCluster) }, oneCluster),
	}
}
