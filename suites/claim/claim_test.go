package claim_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/framework"
	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/internal/historytest"
	"github.com/fleetproof/fleetproof/suites/claim"
)

func TestScenarios(t *testing.T) {
	g := NewWithT(t)
	contract, err := claim.Contract()
	g.Expect(err).NotTo(HaveOccurred())
	var spike, clauses []string
	for _, scenario := range contract.Scenarios {
		for _, cell := range scenario.Cells {
			g.Expect(framework.LintCell(contract, cell)).To(Succeed())
			clauses = append(clauses, cell.Clauses...)
			if slices.Contains(cell.Labels, "spike") {
				spike = append(spike, cell.ID)
			}
		}
	}
	g.Expect(spike).To(HaveLen(20), "one cell for each case of the upstream spike")
	for _, clause := range contract.Clauses {
		g.Expect(clauses).To(ContainElement(clause.ID), "every clause has a scenario")
	}
}

const (
	east, west = `[{matchLabels: {region: east}}]`, `[{matchLabels: {region: west}}]`
	large      = `[{matchClusterPropertyExpressions: [{key: size, operator: Gt, values: ["1"]}]}]`
	reference  = `placementPolicyRef: {kind: ClusterPlacementPolicy, name: app}`
	registered = `scenario MemberCluster one {metadata: {labels: {region: east}, creationTimestamp: "2026-01-01T11:00:00Z"}}`
	joined     = `agent MemberCluster one {status: {agentStatus: [{type: MemberAgent, lastReceivedHeartbeat: "2026-01-01T12:00:00Z",` +
		` conditions: [{type: Joined, status: "True"}, {type: Healthy, status: "True"}]}]}}`
	relabelled = `scenario MemberCluster one {metadata: {labels: {region: north}}}`
	withdrawn  = `issuer ClusterClaim a gone`
	completed  = `provisioner ClusterClaim a {status: {provisionedClusterName: one, conditions: [{type: Completed, status: "True"}]}}`
	rest       = "rest"
)

// elsewhere turns a line about the policy app, or a claim for it, into one about another policy.
func elsewhere(line string) string { return strings.Replace(line, " app", " web", 1) }

func policy(selectors string) string {
	return `scenario ClusterPlacementPolicy app {spec: {clusterSelectors: [` + selectors + `]}}`
}

func issued(name, terms string) string {
	return `issuer ClusterClaim ` + name + ` {spec: {` + reference + `, clusterSelectorTerms: ` + terms + `}}`
}

func finalized(finalizers string) string {
	return `issuer ClusterPlacementPolicy app {metadata: {finalizers: ` + finalizers + `}}`
}

func marked(at string) string {
	return `issuer ClusterClaim a {status: {lastObservedMostRecentClusterCreationTimestamp: "2026-01-01T` + at + `Z"}}`
}

func TestInvariants(t *testing.T) {
	contract, err := claim.Contract()
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	wantsEast, wantsWest, claimed := policy(`{terms: `+east+`}`), policy(`{terms: `+west+`}`), issued("a", east)
	wantsBoth := policy(`{terms: ` + west + `}, {terms: ` + east + `}`)
	type lines = []string
	for name, test := range map[string]struct{ history, want lines }{
		"the whole loop":                             {lines{wantsEast, claimed, registered, completed, marked("11:00:00"), joined, withdrawn}, nil},
		"issued on a cache that lags":                {lines{registered, rest, joined, wantsEast, claimed, withdrawn}, nil},
		"issued although satisfied":                  {lines{registered, joined, rest, wantsEast, claimed}, lines{"ISSUER-5"}},
		"issued for no policy":                       {lines{claimed}, lines{"ISSUER-5"}},
		"issued with other terms":                    {lines{wantsWest, claimed}, lines{"ISSUER-3"}},
		"issued for an invalid policy":               {lines{policy(`{count: 0, terms: ` + east + `}`), claimed}, lines{"ISSUER-23"}},
		"issued by the FEP's reading of overlap":     {lines{registered, joined, rest, policy(`{terms: ` + east + `}, {}`), claimed}, nil},
		"a second claim, however briefly":            {lines{policy(`{terms: ` + east + `}, {terms: ` + west + `}`), claimed, issued("b", west), `scenario ClusterClaim b gone`}, lines{"ISSUER-12", "ISSUER-13"}},
		"withdrawn for nothing":                      {lines{wantsEast, claimed, withdrawn}, lines{"ISSUER-10"}},
		"withdrawn in the join window":               {lines{wantsEast, claimed, registered, withdrawn}, lines{"ISSUER-4"}},
		"withdrawn on a cache that lags":             {lines{wantsEast, claimed, registered, joined, relabelled, withdrawn}, nil},
		"withdrawn on a state from before a rest":    {lines{wantsEast, claimed, registered, joined, relabelled, rest, withdrawn}, lines{"ISSUER-10"}},
		"withdrawn on a state from before its need":  {lines{registered, joined, wantsEast, rest, relabelled, claimed, withdrawn}, lines{"ISSUER-10"}},
		"withdrawn at minCount":                      {lines{policy(`{count: 2, minCount: 1, terms: ` + east + `}`), claimed, registered, joined, rest, withdrawn}, nil},
		"withdrawn short of the count":               {lines{policy(`{count: 2, terms: ` + east + `}`), claimed, registered, joined, withdrawn}, lines{"ISSUER-10"}},
		"rotated":                                    {lines{policy(`{count: 2, terms: ` + east + `}`), claimed, registered, joined, completed, withdrawn}, nil},
		"withdrawn with its policy":                  {lines{wantsEast, claimed, rest, `scenario ClusterPlacementPolicy app gone`, withdrawn}, nil},
		"a successor hit":                            {lines{wantsEast, claimed, rest, wantsWest, withdrawn, issued("a", west), withdrawn}, lines{"ISSUER-11"}},
		"a successor hit in the join window":         {lines{wantsWest, issued("a", west), rest, "lag", wantsEast, withdrawn, claimed, registered, withdrawn}, lines{"ISSUER-11"}},
		"a successor withdrawn in the join window":   {lines{wantsWest, issued("a", west), rest, wantsEast, withdrawn, claimed, registered, withdrawn}, lines{"ISSUER-4"}},
		"a successor for another policy hit":         {lines{wantsEast, elsewhere(wantsWest), claimed, rest, `scenario ClusterPlacementPolicy app gone`, withdrawn, elsewhere(issued("a", west)), withdrawn}, lines{"ISSUER-11"}},
		"withdrawn for another policy's cluster":     {lines{wantsWest, elsewhere(wantsEast), issued("a", west), registered, joined, withdrawn}, lines{"ISSUER-10"}},
		"withdrawn for a cluster that came to match": {lines{policy(`{terms: [{matchLabels: {region: north}}]}`), issued("a", `[{matchLabels: {region: north}}]`), registered, joined, rest, relabelled, withdrawn}, nil},
		"issued although satisfied by a property":    {lines{registered, joined, `agent MemberCluster one {status: {properties: {size: {value: "2"}}}}`, rest, policy(`{terms: ` + large + `}`), issued("a", large)}, lines{"ISSUER-5"}},
		"issued although an edit made it satisfied":  {lines{registered, joined, wantsWest, wantsEast, rest, claimed}, lines{"ISSUER-5"}},
		"a claim each for two policies":              {lines{wantsEast, elsewhere(wantsWest), claimed, elsewhere(issued("b", west))}, lines{"ISSUER-13"}},
		"a write loop":                               {slices.Concat(lines{wantsEast}, slices.Repeat(lines{finalized("[f]"), finalized("null")}, 5)), lines{"ISSUER-27"}},
		"the same writes, each for a reason":         {slices.Repeat(lines{wantsEast, finalized("[f]"), finalized("null")}, 5), nil},
		"pre-empted beside an unjoined cluster":      {lines{wantsBoth, claimed, registered, rest, withdrawn}, lines{"ISSUER-10"}},
		"a later selector's join window":             {lines{wantsBoth, claimed, rest, registered, withdrawn}, lines{"ISSUER-4"}},
		"marker moved back":                          {lines{wantsEast, claimed, registered, marked("11:00:00"), marked("10:59:59")}, lines{"ISSUER-17"}},
		"marker ahead of the fleet":                  {lines{wantsEast, claimed, registered, marked("11:00:01")}, lines{"ISSUER-17"}},
		"completed before the cluster exists":        {lines{wantsEast, claimed, completed, registered}, lines{"PROVISIONER-4"}},
		"completed with a mismatch":                  {lines{wantsEast, claimed, registered, relabelled, rest, completed}, lines{"PROVISIONER-4"}},
		"completion taken back":                      {lines{wantsEast, claimed, registered, completed, `provisioner ClusterClaim a {status: null}`}, lines{"PROVISIONER-7"}},
		"two clusters for a claim":                   {lines{wantsEast, claimed, `provisioner MemberCluster p {}`, `provisioner MemberCluster q {}`}, lines{"PROVISIONER-5"}},
	} {
		cell := &history.Cell{Hub: historytest.Parse(t, test.history...), Settings: contract.Settings, Actors: map[string][]string{"issuer": {"issuer"}}}
		var got lines
		for _, invariant := range contract.Invariants {
			for _, breach := range invariant.Judge(cell) {
				got = append(got, breach.Clause)
			}
		}
		NewWithT(t).Expect(got).To(Equal(test.want), name)
	}
}

func TestLatenciesRunFromTheCause(t *testing.T) {
	g := NewWithT(t)
	contract, err := claim.Contract()
	g.Expect(err).NotTo(HaveOccurred())
	wantsEast, claimed := policy(`{terms: `+east+`}`), issued("a", east)
	cell := &history.Cell{Settings: contract.Settings, Hub: historytest.Parse(t,
		wantsEast, finalized("[f]"), claimed, registered, joined, marked("11:00:00"), completed, withdrawn,
		relabelled, claimed, `scenario ClusterClaim a gone`, finalized("null"), finalized("[f]"), finalized("null"), claimed, withdrawn)}
	for i := range cell.Hub.Versions {
		cell.Hub.Versions[i].At = historytest.Now.Add(time.Duration(i) * time.Second)
	}
	g.Expect(contract.Latencies["issue"](cell)).To(HaveExactElements(2*time.Second, time.Second, 4*time.Second))
	g.Expect(contract.Latencies["withdrawal"](cell)).To(HaveExactElements(3*time.Second), "the last withdrawal had no cause")
}

func TestConvergence(t *testing.T) {
	contract, err := claim.Contract()
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	wantsEast, claimed := policy(`{terms: `+east+`}`), issued("a", east)
	for want, lines := range map[string][]string{
		"":          {wantsEast, claimed, registered, marked("11:00:00")},
		"ISSUER-3":  {wantsEast},
		"ISSUER-15": {policy(`{count: 2, terms: ` + east + `}`), claimed, registered, strings.Replace(joined, "2026", "2999", 1), completed},
		"ISSUER-17": {wantsEast, claimed, registered},
		"ISSUER-19": {wantsEast, claimed, `scenario ClusterPlacementPolicy app gone`},
		"ISSUER-24": {wantsEast, claimed, policy(`{terms: ` + west + `}`)},
	} {
		cell := &history.Cell{Hub: historytest.Parse(t, lines...), Settings: contract.Settings, Actors: map[string][]string{"issuer": {"issuer"}}}
		var got string
		for _, breach := range contract.Convergence.Judge(cell) {
			got += breach.Clause
		}
		NewWithT(t).Expect(got).To(Equal(want))
	}
}
