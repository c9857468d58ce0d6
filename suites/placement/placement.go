// Package placement binds the placement contract to its fakes and invariants.
package placement

import (
	"slices"
	"strings"

	"github.com/fleetproof/fleetproof/apis"
	"github.com/fleetproof/fleetproof/framework"
	"github.com/fleetproof/fleetproof/framework/history"
	api "github.com/fleetproof/fleetproof/internal/placementapi"
	"github.com/fleetproof/fleetproof/matrix"
)

const roleController = "placement-controller"

// The clauses that invariants judge.
const (
	clausePickAll        = "PLACEMENT-3"
	clauseEligible       = "PLACEMENT-4"
	clauseRanking        = "PLACEMENT-5"
	clauseShortfall      = "PLACEMENT-6"
	clauseFixed          = "PLACEMENT-7"
	clauseRequired       = "PLACEMENT-8"
	clauseProperties     = "PLACEMENT-9"
	clauseTaints         = "PLACEMENT-14"
	clauseSticky         = "PLACEMENT-15"
	clauseQuiet          = "PLACEMENT-16"
	clauseResize         = "PLACEMENT-17"
	clauseRescheduling   = "PLACEMENT-18"
	clauseLeaving        = "PLACEMENT-19"
	clauseHasNamespace   = "PLACEMENT-20"
	clauseUnavailability = "PLACEMENT-21"
	clauseSurge          = "PLACEMENT-22"
	clauseUntrackable    = "PLACEMENT-23"
	clauseFinishes       = "PLACEMENT-26"
	clauseStatus         = "PLACEMENT-28"
	clauseNamespace      = "PLACEMENT-30"
	clauseLocalObjects   = "PLACEMENT-31"
	clauseSelectors      = "PLACEMENT-32"
	clauseInvalid        = "PLACEMENT-33"
	clauseBookkeeping    = "PLACEMENT-35"
	clauseEnvelopes      = "PLACEMENT-36"
	clauseOverrides      = "PLACEMENT-37"
	clauseDeletion       = "PLACEMENT-41"
)

// Contract returns the placement contract.
func Contract() (*framework.Contract, error) {
	definition, err := matrix.Bundled("placement")
	if err != nil {
		return nil, err
	}
	crds, err := CRDs(definition)
	return &framework.Contract{
		Contract:    definition,
		CRDs:        crds,
		Fakes:       Fakes(),
		Invariants:  invariants,
		Delivery:    Delivery,
		Convergence: framework.Invariant{Name: "converges", Expected: "every placement has its clusters, each has the newest content, and the status says so", Judge: eachPlacement(unfinished)},
	}, err
}

// CRDs returns fleetproof's own definitions of a contract's kinds of placement.
func CRDs(definition *matrix.Contract) (framework.CRDs, error) {
	crds, err := api.CRDs()
	for _, kind := range definition.Kinds {
		if strings.HasSuffix(kind.Kind, "Snapshot") {
			crds = append(crds, framework.EmptyCRD(kind))
		}
	}
	return framework.CRDsOf(definition, slices.Concat(apis.CRDs(), crds)), err
}

var invariants = []framework.Invariant{
	onWorks("unavailability-budget", "changing a ready cluster leaves all but maxUnavailable ready", overUnavailability, clauseUnavailability, clauseUntrackable),
	onWorks("surge-budget", "no more than maxSurge extra clusters hold Works", overSurge, clauseSurge),
	onWorks("cluster-is-entitled", "only a cluster that the policy could pick gets a Work", unentitled,
		clauseEligible, clauseFixed, clauseRequired, clauseProperties, clauseTaints, clauseHasNamespace, clauseDeletion),
	onWorks("picks-last", "a cluster keeps its Works until the policy or its membership changes", lostPick, clauseSticky, clauseResize),
	onWorks("picked-again-keeps-works", "a cluster that a new policy picks again keeps its Works", pickedAgain, clauseRescheduling),
	onWorks("content-is-selected", "each manifest is a version of a selected object, with the overrides applied", wrongContent,
		clauseNamespace, clauseLocalObjects, clauseSelectors, clauseInvalid, clauseBookkeeping, clauseEnvelopes, clauseOverrides),
	onWorks("no-needless-write", "a Work is rewritten only when what its cluster is to have changes", needlessWrite, clauseQuiet),
	onStatus("best-are-picked", "PickN picks no cluster over one that ranks higher", worsePick, clauseRanking),
	onStatus("status-is-true", "the status says no more than the Works have", overstatedStatus, clauseStatus, clauseQuiet),
}

func eachPlacement(judge func(*placementHistory) []history.Breach) func(*history.Cell) []history.Breach {
	return func(cell *history.Cell) (breaches []history.Breach) {
		h := history.Derive(cell, newHub)
		for _, name := range sortedKeys(h.placements) {
			breaches = append(breaches, judge(h.placements[name])...)
		}
		return breaches
	}
}

func onWorks(name, expected string, judge func(*placementHistory, workWrite) []history.Breach, clauses ...string) framework.Invariant {
	return framework.Invariant{Name: name, Expected: expected, Clauses: clauses, Kinds: []string{"Work"}, Judge: eachPlacement(func(p *placementHistory) (breaches []history.Breach) {
		for _, write := range p.workWrites {
			breaches = append(breaches, judge(p, write)...)
		}
		return breaches
	})}
}

func onStatus(name, expected string, judge func(*placementHistory, int) []history.Breach, clauses ...string) framework.Invariant {
	kinds := []string{api.KindPlacement, api.Scoped(api.KindPlacement, "")}
	return framework.Invariant{Name: name, Expected: expected, Clauses: clauses, Kinds: kinds, Judge: eachPlacement(func(p *placementHistory) (breaches []history.Breach) {
		for _, i := range p.statusWrites {
			breaches = append(breaches, judge(p, i)...)
		}
		return breaches
	})}
}
