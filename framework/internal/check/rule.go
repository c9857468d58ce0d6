package check

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/internal/celpath"
	"github.com/fleetproof/fleetproof/matrix"
)

// Rule judges a contract's CEL rule over each write that the clause's role makes.
func Rule(c *matrix.Contract, rule matrix.Invariant) Invariant {
	if rule.After == matrix.AfterRest {
		return atRest(c, rule)
	}
	return Invariant{rule.Name, rule.Expected, []string{rule.Clause}, func(in Input, report func(Breach) bool) (coverage Coverage) {
		for n := range in.Record.Clusters {
			r := ruleRun{Invariant: rule, in: in, state: newState(), cluster: n, whenReads: kindsRead(c, rule.When), ruleReads: kindsRead(c, rule.Rule), uses: celpath.Uses(rule.Rule)}
			if !r.judge(c.Clause(rule.Clause).Role, &coverage, report) {
				break
			}
		}
		return coverage
	}}
}

// ruleRun is one rule on its way through the history of one cluster.
type ruleRun struct {
	matrix.Invariant
	in                   Input
	cluster              int
	whenReads, ruleReads []string
	uses                 []celpath.Use
	// state is what the cell's versions so far have left, and applied how many those are.
	state   state
	applied int
	// written is the version to lay over that state, for a rule about what a write leaves.
	written *history.Version
}

// judge returns false if judging is to stop.
func (r *ruleRun) judge(role string, coverage *Coverage, report func(Breach) bool) bool {
	own := r.in.Record.Clusters[r.cluster].Versions
	for _, version := range r.in.Record.Clusters[r.cluster].AllVersions() {
		for ; r.applied < len(own) && own[r.applied].Revision < version.Revision; r.applied++ {
			r.state.apply(own[r.applied])
		}
		concerned := cmp.Or(r.Kind, version.Kind) == version.Kind
		// A rule that is just false forbids whatever its when describes. That no write met it is then the very promise.
		coverage.Exercised = coverage.Exercised || (concerned && strings.TrimSpace(r.Rule) == "false")
		if !concerned || !r.in.History.Plays(version.Author, role) {
			continue
		}
		applies, kept, err := r.test(version)
		if applies && r.in.IsSubject(version.Author) {
			*coverage = Coverage{coverage.Writes + 1, true}
		}
		if err != nil {
			// With no clause this makes the cell an error, and so never a pass.
			breach := history.Breach{Seen: fmt.Sprintf("invariant %s could not be judged on %s: %v", r.Name, version.Name(), err)}
			if !report(Breach{Breach: breach}) || r.in.Stop() != nil {
				return false
			}
		} else if !kept {
			action, detail := record.DescribeChange(version)
			if !report(breachBy(version.Author, r.Clause, action+" "+version.Name()+" "+detail, Cause{r.cluster, version.Revision})) {
				return false
			}
		}
	}
	return true
}

func (r *ruleRun) test(version history.Version) (applies, kept bool, err error) {
	write := matrix.Write{Object: version.Object.Object, Change: string(version.Change), Deletes: version.Deletes(), Settings: r.in.Record.Settings}
	if version.Previous != nil {
		write.OldObject = version.Previous.Object
	}
	if r.written = nil; r.After == matrix.AfterWrite {
		// Without a when, only the write that takes the state from keeping the rule to breaking it is to blame.
		if r.When == "" && r.wasBroken(write) {
			return false, true, nil
		}
		r.written = &version
	}
	if applies, err = r.Applies(r.seeing(write, r.whenReads)); !applies {
		return false, true, err
	}
	cluster := r.in.History.Clusters()[r.cluster]
	var rested uint64
	for _, rest := range cluster.Rests {
		if rest.Revision < version.Revision {
			rested = rest.Revision
		}
	}
	since := sort.Search(r.applied, func(i int) bool { return cluster.Versions[i].Revision > rested })
	kept, err = r.holdsInSome(write, r.Lags, cluster.Versions[since:r.applied])
	return true, kept, err
}

// wasBroken reports whether the rule was false before a write. One that is about the write itself, or about an object that is new, had no truth then.
func (r *ruleRun) wasBroken(write matrix.Write) bool {
	for _, use := range r.uses {
		if name := use.Path[0]; name == "oldObject" || name == "change" || name == "deletes" || (name == "object" && write.OldObject == nil) {
			return false
		}
	}
	write.Object = write.OldObject
	held, err := r.Holds(r.seeing(write, r.ruleReads))
	return !held && err == nil
}

func (r *ruleRun) seeing(write matrix.Write, kinds []string) matrix.Write {
	if v := r.written; v != nil && slices.Contains(kinds, v.Kind) {
		defer r.state.restore(*v)()
		r.state.apply(*v)
	}
	write.Objects = map[string][]matrix.Object{}
	for _, kind := range kinds {
		write.Objects[kind] = r.state.objects(kind)
	}
	return write
}

// holdsInSome goes back through the recent versions of each lagging kind. Each kind has
// a cache of its own, so any state of one may have met any state of another.
func (r *ruleRun) holdsInSome(write matrix.Write, lagging []string, recent []history.Version) (bool, error) {
	if len(lagging) == 0 {
		if err := r.in.Stop(); err != nil {
			return false, err
		}
		return r.Holds(r.seeing(write, r.ruleReads))
	}
	holds, err := r.holdsInSome(write, lagging[1:], recent)
	for i := len(recent) - 1; i >= 0 && !holds && err == nil && slices.Contains(r.ruleReads, lagging[0]); i-- {
		if recent[i].Kind == lagging[0] {
			r.state.undo(recent[i])
			defer r.state.apply(recent[i])
			holds, err = r.holdsInSome(write, lagging[1:], recent)
		}
	}
	return holds, err
}
