package e2e_test

import (
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/reports"
)

func TestTheSweepFindsWhatTheHappyPathMisses(t *testing.T) {
	u := newUser(t)
	// This name is the same on a retry, but not after a restart.
	subject := u.script(`"script-" + uid`, `f"s{os.getpid()}-{uid}"`, "")
	u.Expect(u.verify(1, "--subject", subject, "--cell", "claim/fulfil", "--faults")).To(ContainSubstring("making 2 clusters for 1 claims"))
	u.Expect(u.outcomes()).To(And(HaveKeyWithValue("claim/fulfil", reports.Passed),
		HaveKeyWithValue("claim/fulfil+crash-1-provisioner", reports.Failed), HaveKeyWithValue("claim/fulfil+lose-1-provisioner", reports.Passed)))
	u.verify(1, "--subject", subject, "--cell", "claim/fulfil+crash-1-provisioner")
}

func TestTheSweepHoldsEachWatchThatCarriesSomething(t *testing.T) {
	u := newUser(t)
	const cell = "claim/no-owner-reference"
	u.verify(0, "--subject", "hardened", "--cell", cell, "--faults")
	u.Expect(u.outcomes()).To(And(HaveEach(reports.Passed),
		HaveKey(cell+"+hold-1-PlacementPolicy-issuer"), HaveKey(cell+"+hold-1-ClusterClaim-issuer"), Not(HaveKey(cell+"+hold-1-MemberCluster-issuer"))))
}

func TestExplorationShrinksAFindingToAScenarioThatReplays(t *testing.T) {
	u := newUser(t)
	subject := u.subject("issuer", fake(`issuer, --no-cleanup, "--metrics-address=${address.m}"`), "    metrics: http://${address.m}/metrics\nbudgets: {patience: 300ms}")
	u.Expect(u.run(1, binary, "explore", "--subject", subject, "--seed", "1", "--duration", "10m", "--out", u.dir)).
		To(And(ContainSubstring("has outlived its policy"), ContainSubstring("3 steps, which failed the same way in 10 of 10 replays")))
	found, err := filepath.Glob(u.dir + "/explored-*.yaml")
	u.Expect(found, err).To(HaveLen(1))
	u.Expect(u.verify(1, "--subject", subject, "--scenario", found[0])).To(ContainSubstring("ISSUER-19 broken at converges"))
	u.verify(0, "--subject", "hardened", "--scenario", found[0])
}
