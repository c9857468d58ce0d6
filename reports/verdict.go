package reports

import "slices"

// Exit codes of a run.
const (
	ExitOK = 0
	// ExitFailed means that a cell failed or a gap closed.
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
	r.Run.Partial = filter.Label != "" || len(filter.Cells)+len(filter.Scenarios) > 0 || r.Totals[NotRun] > 0 || r.Run.Error != ""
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
	case r.Totals[Failed]+r.Totals[GapClosed] > 0:
		return ExitFailed
	case r.Run.Error != "" || r.Totals[Error]+r.Totals[NotRun] > 0 || r.Totals[Passed]+r.Totals[KnownGap] == 0:
		return ExitUnknown
	}
	return ExitOK
}
