package check

import (
	"fmt"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/matrix"
)

// Rule judges a contract's CEL rule over each write that the clause's role makes.
func Rule(c *matrix.Contract, rule matrix.Invariant) contract.Invariant {
	role := c.Clause(rule.Clause).Role
	return contract.Invariant{Name: rule.Name, Expected: rule.Expected, Judge: func(cell *history.Cell) (breaches []history.Breach) {
		for _, cluster := range cell.Clusters() {
			for i, version := range cluster.Versions {
				if version.Kind != rule.Kind || !cell.Plays(version.Author, role) {
					continue
				}
				if kept, err := keeps(rule, c, cell.Settings, cluster, i); err != nil {
					// With no author this makes the cell an error, and so never a pass.
					breaches = append(breaches, history.Breach{Clause: rule.Clause, Seen: fmt.Sprintf("on %s: %v", version.Name(), err)})
				} else if !kept {
					action, detail := record.DescribeChange(version)
					seen := fmt.Sprintf("%s %s %s %s", version.Author, action, version.Name(), detail)
					breaches = append(breaches, history.Breach{Clause: rule.Clause, Author: version.Author, Seen: seen})
				}
			}
		}
		return breaches
	}}
}

func keeps(rule matrix.Invariant, c *matrix.Contract, settings matrix.Settings, cluster *history.Cluster, i int) (bool, error) {
	version := cluster.Versions[i]
	write := matrix.Write{Object: version.Object.Object, Change: string(version.Change), Deletes: version.Deletes(), Settings: settings, Objects: map[string][]matrix.Object{}}
	if version.Previous != nil {
		write.OldObject = version.Previous.Object
	}
	for _, kind := range c.Kinds {
		write.Objects[kind.Kind] = record.StateOf(kind.Kind, cluster.Versions[:i])
	}
	if applies, err := rule.Applies(write); !applies {
		return true, err
	}
	since, _ := cluster.SinceRest(i)
	// Each kind has a cache of its own, so any state of one may have met any state of another.
	var holdsInSome func(lagging []string) (bool, error)
	holdsInSome = func(lagging []string) (bool, error) {
		if len(lagging) == 0 {
			return rule.Holds(write)
		}
		for end := i; end >= since; end-- {
			if end == i || cluster.Versions[end].Kind == lagging[0] {
				write.Objects[lagging[0]] = record.StateOf(lagging[0], cluster.Versions[:end])
				if holds, err := holdsInSome(lagging[1:]); holds || err != nil {
					return holds, err
				}
			}
		}
		return false, nil
	}
	return holdsInSome(rule.Lags)
}
