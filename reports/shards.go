package reports

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/utils/ptr"
)

// shard is one input of a merge.
type shard struct {
	*Report
	path         string
	index, count int
	// plan is the cells that every shard lists. Those derived under faults are known only to the shard that ran them.
	plan []plannedCell
	// families holds each planned cell's results: its own and those derived from it.
	families map[string][]Result
}

type plannedCell struct {
	ID    string
	Shard int
}

// readShards returns the shards in order, if they are different shares of one run.
func readShards(paths []string) (shards []shard, err error) {
	if len(paths) == 0 {
		return nil, errors.New("there is no shard to merge")
	}
	for _, path := range paths {
		next, err := readShard(locate(path))
		if err != nil {
			return nil, err
		}
		// A shard that ended early may not know its Kubernetes version or its access, so one comparison is not enough.
		for _, earlier := range shards {
			if err := earlier.admit(next); err != nil {
				return nil, errors.New(Printable(fmt.Sprintf("cannot merge %s and %s: %v", earlier.path, next.path, err)))
			}
		}
		shards = append(shards, next)
	}
	slices.SortFunc(shards, func(a, b shard) int { return a.index - b.index })
	return shards, nil
}

func readShard(path string) (shard, error) {
	report, err := Read(path)
	if err != nil {
		return shard{}, err
	}
	s := shard{Report: report, path: path, families: map[string][]Result{}}
	if s.index, s.count = parseShard(report.Run.Filter.Shard); s.count == 0 {
		return s, fmt.Errorf("%s is not a shard: its run had no --shard", path)
	}
	for _, result := range report.Results {
		base := result.ID
		if report.Run.Faults && !slices.Contains(report.Run.Filter.Cells, base) {
			base, _, _ = strings.Cut(base, "+")
		}
		family := s.families[base]
		switch {
		case result.Shard < 1 || result.Shard > s.count:
			return s, fmt.Errorf("%s: cell %q belongs to none of the %d shards", path, result.ID, s.count)
		case result.Shard != s.index && result.Outcome != NotRun:
			return s, fmt.Errorf("%s: cell %q belongs to shard %d, but has an outcome in shard %d", path, result.ID, result.Shard, s.index)
		case family == nil:
			s.plan = append(s.plan, plannedCell{base, result.Shard})
		case family[0].Shard != result.Shard:
			return s, fmt.Errorf("%s: cells %q and %q belong to different shards", path, family[0].ID, result.ID)
		}
		s.families[base] = append(family, result)
	}
	return s, nil
}

// admit says why other is not another share of the same run.
func (s shard) admit(other shard) error {
	mine, theirs := s.identity(), other.identity()
	for _, a := range mine {
		for _, b := range theirs {
			if a.Name == b.Name && a.Value != b.Value {
				return fmt.Errorf("they differ in %s: %s against %s", a.Name, a.Value, b.Value)
			}
		}
	}
	if s.index == other.index {
		return fmt.Errorf("both are shard %s", s.Run.Filter.Shard)
	}
	for i, contract := range s.Contracts {
		if !slices.Equal(contract.terms(), other.Contracts[i].terms()) {
			return fmt.Errorf("they differ in the roles or clauses of contract %s", contract.Name)
		}
	}
	if len(s.plan) != len(other.plan) {
		return fmt.Errorf("they list different cells: %d against %d", len(s.plan), len(other.plan))
	}
	owners := map[string]int{}
	for _, cell := range other.plan {
		owners[cell.ID] = cell.Shard
	}
	for _, cell := range s.plan {
		if owners[cell.ID] != cell.Shard {
			return fmt.Errorf("they list different cells: only the first has %q in shard %d", cell.ID, cell.Shard)
		}
	}
	return nil
}

// identity is what shards of one run agree on, where both know it.
func (s shard) identity() []fact {
	var contracts, binaries []string
	for _, contract := range s.Contracts {
		contracts = append(contracts, fmt.Sprintf("%s %s %s", contract.label(), contract.Version, contract.CRDDigest))
	}
	for _, binary := range s.Subject.Binaries {
		binaries = append(binaries, fmt.Sprintf("%s %s %s", binary.Process, binary.File, binary.Digest))
	}
	filter, config := s.Run.Filter, ptr.Deref(s.Subject.Config, SubjectConfig{})
	facts := []fact{
		{"subject", fmt.Sprintf("%q %q", s.Subject.Name, s.Subject.Version)},
		{"binaries", fmt.Sprintf("%q", binaries)},
		{"contracts", fmt.Sprintf("%q", contracts)},
		{"filter", fmt.Sprintf("(contracts %q, label %q, cells %q, scenarios %q)", filter.Contracts, filter.Label, filter.Cells, filter.Scenarios)},
		{"mode", "(" + s.Run.mode() + ")"},
		{"number of shards", fmt.Sprint(s.count)},
		{"harness version", s.Run.HarnessVersion},
		{"harness commit", fmt.Sprintf("%q", s.Run.HarnessCommit)},
		{"backend", s.Run.Backend},
		{"API server flags", fmt.Sprintf("%q", s.Run.APIServer)},
		{"settings", fmt.Sprintf("%q", config.Settings)},
		{"reactsWithin", fmt.Sprintf("%q", config.ReactsWithin)},
		{"budgets", fmt.Sprintf("%q", config.Budgets)},
		{"processes", fmt.Sprintf("%q", config.Processes)},
	}
	if s.Run.KubernetesVersion != "" {
		facts = append(facts, fact{"Kubernetes version", s.Run.KubernetesVersion})
	}
	for _, access := range s.Subject.Access {
		facts = append(facts, fact{"the ServiceAccount of " + access.Process, fmt.Sprintf("%q", access.ServiceAccount)})
	}
	return facts
}

// terms is the contract without its verdicts.
func (c Contract) terms() []string {
	terms := []string{fmt.Sprint(c.Undeclared)}
	for _, role := range c.Roles {
		terms = append(terms, role.Name, role.player())
	}
	for _, clause := range c.Clauses {
		terms = append(terms, clause.ID, clause.Role, clause.Level, clause.Text)
	}
	for _, invariant := range c.Invariants {
		terms = append(terms, invariant.Name, invariant.clauseList())
	}
	return terms
}
