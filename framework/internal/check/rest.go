package check

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/matrix"
)

// atRest judges a rule over the state of all clusters at each rest. Those are the only moments that their histories have in common.
func atRest(c *matrix.Contract, rule matrix.Invariant) Invariant {
	return Invariant{rule.Name, rule.Expected, []string{rule.Clause}, func(in Input, report func(Breach) bool) (coverage Coverage) {
		player := in.History.Player(c.Clause(rule.Clause).Role)
		if player == "" {
			return coverage
		}
		fleet, reported := newFleet(c, in.History), map[Breach]bool{}
		for i := range in.History.Hub.Rests {
			if !fleet.advance(func(cluster *history.Cluster) uint64 { return cluster.Rests[i].Revision }) && i > 0 {
				continue
			}
			judged, breaches := fleet.test(rule, player, "at rest, ", in.Stop)
			coverage = Coverage{fleet.writesBy(in.IsSubject), coverage.Exercised || judged}
			for _, breach := range breaches {
				if !reported[breach] && !report(breach) {
					return coverage
				}
				reported[breach] = true
			}
		}
		return coverage
	}}
}

// Convergence returns what the step converge waits for: the contract's Go, if it has any, and its rules. It asks nothing of a fake.
func Convergence(c *contract.Contract) contract.Invariant {
	invariant := c.Convergence
	invariant.Name, invariant.Expected = cmp.Or(invariant.Name, contract.Converges), cmp.Or(invariant.Expected, "nothing is left to do once the faults have lifted")
	invariant.Judge = func(cell *history.Cell) (breaches []history.Breach) {
		if c.Convergence.Judge != nil {
			breaches = c.Convergence.Judge(cell)
		}
		fleet := newFleet(c.Contract, cell)
		fleet.advance(func(*history.Cluster) uint64 { return math.MaxUint64 })
		for _, rule := range c.ConvergenceRules {
			role := c.Clause(rule.Clause).Role
			if player := cell.Player(role); player != "" && player != history.FakeName(role) {
				_, found := fleet.test(rule, player, rule.Name+" ("+rule.Expected+"): ", func() error { return nil })
				for _, breach := range found {
					breaches = append(breaches, breach.Breach)
				}
			}
		}
		return breaches
	}
	return invariant
}

// fleet is the state of every cluster of a cell, as versions come.
type fleet struct {
	contract *matrix.Contract
	cell     *history.Cell
	states   []state
	// applied counts the versions of each cluster that its state holds.
	applied []int
}

func newFleet(c *matrix.Contract, cell *history.Cell) *fleet {
	f := &fleet{contract: c, cell: cell}
	for range cell.Clusters() {
		f.states, f.applied = append(f.states, newState()), append(f.applied, 0)
	}
	return f
}

func (f *fleet) advance(until func(*history.Cluster) uint64) (changed bool) {
	for n, cluster := range f.cell.Clusters() {
		for ; f.applied[n] < len(cluster.Versions) && cluster.Versions[f.applied[n]].Revision <= until(cluster); f.applied[n]++ {
			f.states[n].apply(cluster.Versions[f.applied[n]])
			changed = true
		}
	}
	return changed
}

func (f *fleet) writesBy(isSubject func(string) bool) (writes int) {
	for n, cluster := range f.cell.Clusters() {
		for _, version := range cluster.Versions[:f.applied[n]] {
			if isSubject(version.Author) {
				writes++
			}
		}
	}
	return writes
}

// home is the cluster whose objects of a kind the variable objects holds.
func (f *fleet) home(kind string) int {
	return min(matrix.MembersFor(f.contract.Kind(kind).Home()), len(f.states)-1)
}

func (f *fleet) view() matrix.Write {
	view := matrix.Write{Settings: f.cell.Settings, Objects: map[string][]matrix.Object{}, Clusters: map[string]map[string][]matrix.Object{}}
	for n, state := range f.states {
		view.Clusters[matrix.Place(n)] = map[string][]matrix.Object{}
		for _, kind := range f.contract.Kinds {
			if view.Clusters[matrix.Place(n)][kind.Kind] = state.objects(kind.Kind); n == f.home(kind.Kind) {
				view.Objects[kind.Kind] = state.objects(kind.Kind)
			}
		}
	}
	return view
}

// holds tests a rule on the object of a name, or with "" on the state as a whole. One that is not there keeps it.
func (f *fleet) holds(rule matrix.Invariant, name string) (applies, holds bool, err error) {
	view := f.view()
	if view.Object = f.states[f.home(rule.Kind)].live[rule.Kind][name]; view.Object == nil && name != "" {
		return false, true, nil
	}
	if applies, err = rule.Applies(view); !applies {
		return false, true, err
	}
	holds, err = rule.Holds(view)
	return true, holds, err
}

func (f *fleet) test(rule matrix.Invariant, player, prefix string, stop func() error) (judged bool, breaches []Breach) {
	names := []string{""}
	if rule.Kind != "" {
		names = slices.Sorted(maps.Keys(f.states[f.home(rule.Kind)].live[rule.Kind]))
	}
	for _, name := range names {
		applies, holds, err := f.holds(rule, name)
		if err = cmp.Or(err, stop()); err != nil {
			return judged, append(breaches, Breach{Breach: history.Breach{Seen: fmt.Sprintf("invariant %s could not be judged on %s: %v", rule.Name, cmp.Or(name, "the state"), err)}})
		}
		if judged = judged || applies; holds {
			continue
		}
		breach := Breach{Breach: history.Breach{Clause: rule.Clause, Author: player, Seen: prefix + "the rule is false for " + cmp.Or(name, "the state")}}
		if cluster, version := f.cause(rule, name); version != nil {
			action, detail := record.DescribeChange(*version)
			breach.Seen += strings.TrimSpace(fmt.Sprintf("; it has been since %s %s %s %s", cmp.Or(version.Author, "the cluster"), action, version.Name(), detail))
			breach.Revision, breach.Cause = version.Revision, Cause{cluster, version.Revision}
		}
		// Finding a cause is costly, and no result shows more.
		const most = 20
		if breaches = append(breaches, breach); len(breaches) == most {
			break
		}
	}
	return judged, breaches
}

// cause goes back through the versions, in the order in which they were seen, to the one before which the rule held.
func (f *fleet) cause(rule matrix.Invariant, name string) (cluster int, cause *history.Version) {
	const furthest = 200
	left := slices.Clone(f.applied)
	for range furthest {
		cause = nil
		for n, other := range f.cell.Clusters() {
			if left[n] > 0 && (cause == nil || other.Versions[left[n]-1].At.After(cause.At)) {
				cluster, cause = n, &other.Versions[left[n]-1]
			}
		}
		if cause == nil {
			break
		}
		left[cluster]--
		f.states[cluster].undo(*cause)
		defer f.states[cluster].apply(*cause)
		if _, held, err := f.holds(rule, name); held && err == nil {
			return cluster, cause
		}
	}
	return 0, nil
}
