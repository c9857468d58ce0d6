package reports

import (
	"slices"
	"strconv"
	"strings"
)

// Exit codes of a run.
const (
	ExitOK = 0
	// ExitFailed means that a cell failed, a gap closed, or a run that had to be complete was not.
	ExitFailed = 1
	// ExitUnknown means that the run could not tell.
	ExitUnknown = 2
)

// Summarize derives the totals, the invariants' counts and every verdict from the results.
func (r *Report) Summarize() {
	r.APIVersion, r.Kind, r.Totals = APIVersion, "Report", map[Outcome]int{}
	for _, outcome := range outcomes {
		r.Totals[outcome] = 0
	}
	for _, result := range r.Results {
		r.Totals[result.Outcome]++
	}
	filter := r.Run.Filter
	r.Run.Partial = filter.Label != "" || len(filter.Cells)+len(filter.Scenarios) > 0 || filter.Shard != "" ||
		r.Totals[NotRun] > 0 || r.Run.Error != "" || r.Run.Debug || r.calledPartial
	for _, contract := range r.Contracts {
		r.countJudgedWrites(contract)
		for i := range contract.Clauses {
			contract.Clauses[i].Verdict = Untested
			if slices.ContainsFunc(contract.Roles, func(role Role) bool { return role.Real && role.Name == contract.Clauses[i].Role }) {
				contract.Clauses[i].Verdict = r.clauseVerdict(contract, contract.Clauses[i].ID)
			}
		}
		for i := range contract.Roles {
			contract.Roles[i].Verdict = roleVerdict(contract.Roles[i].Name, contract, r.Run.Partial)
		}
	}
}

// clauseVerdict counts a breach in any cell, since invariants are judged everywhere.
func (r *Report) clauseVerdict(contract Contract, clause string) Verdict {
	var known bool
	for _, result := range r.Results {
		if result.Contract != contract.Name {
			continue
		}
		for _, failure := range result.Failures {
			if failure.Clause == clause && failure.Gap == "" {
				return Broken
			}
			known = known || failure.Clause == clause
		}
	}
	switch {
	case known:
		return BrokenAsKnown
	case contract.recordsChecks():
		return r.verdictByChecks(contract.Name, clause)
	}
	return r.verdictByOutcomes(contract.Name, clause)
}

// verdictByChecks judges an unbroken clause by the checks that were made of it. It takes a cell that
// names the clause to pass it, as an invariant that held in other cells may never have been tried hard.
func (r *Report) verdictByChecks(contract, clause string) Verdict {
	var named, skipped, exercised, proven bool
	for _, result := range r.Results {
		if result.Contract != contract {
			continue
		}
		names := slices.Contains(result.Clauses, clause)
		if (names && result.Outcome == Error) || slices.ContainsFunc(result.Unmade, func(check Check) bool { return check.Clause == clause }) {
			return Incomplete
		}
		named, skipped = named || names, skipped || (names && !result.judged())
		if slices.Contains(result.Exercised, clause) {
			exercised, proven = true, proven || result.judged()
		}
	}
	switch {
	case !exercised || !named:
		return Untested
	case skipped || !proven:
		return Incomplete
	}
	return Kept
}

// verdictByOutcomes judges an unbroken clause in a report that does not say which checks were made.
// Only the passing of every cell that names the clause is proof then.
func (r *Report) verdictByOutcomes(contract, clause string) Verdict {
	var tested, unproven bool
	for _, result := range r.Results {
		if result.Contract == contract && slices.Contains(result.Clauses, clause) {
			tested = tested || (result.Outcome != NotRun && result.Outcome != Unsupported)
			unproven = unproven || result.Outcome != Passed
		}
	}
	switch {
	case !tested:
		return Untested
	case unproven:
		return Incomplete
	}
	return Kept
}

func roleVerdict(role string, contract Contract, partial bool) Verdict {
	tested, kept, proven := false, false, !partial
	for _, clause := range contract.Clauses {
		if clause.Role != role {
			continue
		}
		tested, kept = tested || clause.Verdict != Untested, kept || clause.Verdict == Kept
		if clause.Level != must {
			continue
		}
		if clause.broken() {
			return NotConformant
		}
		proven = proven && clause.Verdict == Kept
	}
	switch {
	case !tested:
		return Untested
	case !proven || (!kept && contract.recordsChecks()):
		return Incomplete
	}
	return Conformant
}

// ExitCode returns the exit code for a summarized report.
func (r *Report) ExitCode() int {
	switch {
	case r.Totals[Failed]+r.Totals[GapClosed] > 0 || r.lacking() > 0:
		return ExitFailed
	case r.leftUndecided() || r.Totals[Passed]+r.Totals[KnownGap] == 0:
		return ExitUnknown
	}
	return ExitOK
}

// leftUndecided reports whether the run failed to judge something that was its to judge.
func (r *Report) leftUndecided() bool {
	return r.Run.Error != "" || r.Totals[Error] > 0 || r.Totals[NotRun] > r.count(r.inOtherShard)
}

// lacking counts the unsupported cells that fail the run.
func (r *Report) lacking() int { return r.count(r.lacks) }

func (r *Report) lacks(result Result) bool {
	return r.Run.RequireComplete && result.Outcome == Unsupported && !r.unclaimed(result)
}

// unclaimed reports whether the cell is unsupported because the subject does not declare its contract.
func (r *Report) unclaimed(result Result) bool {
	return result.Outcome == Unsupported &&
		slices.ContainsFunc(r.Contracts, func(contract Contract) bool { return contract.Undeclared && contract.Name == result.Contract })
}

// inOtherShard reports whether the cell was left for another shard. One that no shard owns is this run's.
func (r *Report) inOtherShard(result Result) bool {
	if result.Outcome != NotRun || r.Run.Filter.Shard == "" {
		return false
	}
	index, count := parseShard(r.Run.Filter.Shard)
	return result.Shard != index && result.Shard >= 1 && result.Shard <= count
}

// parseShard returns zeros for anything but i/n.
func parseShard(shard string) (index, count int) {
	before, after, _ := strings.Cut(shard, "/")
	index, indexErr := strconv.Atoi(before)
	count, countErr := strconv.Atoi(after)
	if indexErr != nil || countErr != nil || index < 1 || index > count {
		return 0, 0
	}
	return index, count
}

func (r *Report) count(matches func(Result) bool) (count int) {
	for _, result := range r.Results {
		if matches(result) {
			count++
		}
	}
	return count
}
