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

// Summarize derives the totals and every verdict from the results.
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
		for i := range contract.Clauses {
			contract.Clauses[i].Verdict = Untested
			if slices.ContainsFunc(contract.Roles, func(role Role) bool { return role.Real && role.Name == contract.Clauses[i].Role }) {
				contract.Clauses[i].Verdict = r.clauseVerdict(contract.Name, contract.Clauses[i].ID)
			}
		}
		for i := range contract.Roles {
			contract.Roles[i].Verdict = roleVerdict(contract.Roles[i].Name, contract.Clauses, r.Run.Partial)
		}
	}
}

// clauseVerdict counts a breach in any cell, since invariants are judged everywhere,
// but counts as proof only the cells that name the clause.
func (r *Report) clauseVerdict(contract, clause string) Verdict {
	var tested, unproven, known bool
	for _, result := range r.Results {
		if result.Contract != contract {
			continue
		}
		for _, failure := range result.Failures {
			if failure.Clause == clause && failure.Gap == "" {
				return Broken
			}
			known = known || failure.Clause == clause
		}
		if slices.Contains(result.Clauses, clause) {
			tested = tested || (result.Outcome != NotRun && result.Outcome != Unsupported)
			unproven = unproven || result.Outcome != Passed
		}
	}
	switch {
	case known:
		return BrokenAsKnown
	case !tested:
		return Untested
	case unproven:
		return Incomplete
	}
	return Kept
}

func roleVerdict(role string, clauses []Clause, partial bool) Verdict {
	tested, proven := false, !partial
	for _, clause := range clauses {
		if clause.Role != role {
			continue
		}
		tested = tested || clause.Verdict != Untested
		if clause.Level != "MUST" {
			continue
		}
		if clause.Verdict == Broken || clause.Verdict == BrokenAsKnown {
			return NotConformant
		}
		proven = proven && clause.Verdict == Kept
	}
	switch {
	case !tested:
		return Untested
	case !proven:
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
