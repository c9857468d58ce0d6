package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// reason is one line of why a role has its verdict.
type reason []phrase

// phrase is text, which is a link if it has an anchor.
type phrase struct{ Text, Anchor string }

func (r reason) String() (text string) {
	for _, part := range r {
		text += part.Text
	}
	return text
}

func (r reason) say(text string) reason { return append(r, phrase{Text: text}) }

func (r reason) list(links ...phrase) reason {
	for i, link := range links {
		if i > 0 {
			r = r.say(", ")
		}
		r = append(r, link)
	}
	return r
}

func cellLink(result Result) phrase { return phrase{result.ID, cellAnchor(result.ID)} }

func (c Contract) link(clause Clause) phrase {
	return phrase{clause.ID, clauseAnchor(c.Name, clause.ID)}
}

func (c Clause) broken() bool { return c.Verdict == Broken || c.Verdict == BrokenAsKnown }

// reasons explains the verdict on a role. It is empty for one that a fake played.
func (r *Report) reasons(contract Contract, role Role) (all []reason) {
	if !role.Real {
		return nil
	}
	owed := slices.DeleteFunc(slices.Clone(contract.Clauses), func(clause Clause) bool { return clause.Role != role.Name })
	for _, level := range levels(owed) {
		all = append(all, reason{}.say(level.Name+": "+level.Counts()))
		for _, clause := range level.Clauses {
			if clause.broken() {
				all = append(all, r.whyBroken(contract, clause))
			}
		}
		if level.Name == must {
			all = append(all, r.unproven(contract, level.Clauses)...)
		}
	}
	switch {
	case role.Verdict == Incomplete && r.Run.Partial:
		all = append(all, reason{}.say("The run is partial"))
	case role.Verdict == Incomplete && !slices.ContainsFunc(owed, func(clause Clause) bool { return clause.Verdict == Kept }):
		all = append(all, reason{}.say("No clause passed"))
	}
	return all
}

// reasonLines is the reasons as plain text, each on a line of its own.
func (r *Report) reasonLines(contract Contract, role Role, indent string) (text string) {
	for _, reason := range r.reasons(contract, role) {
		text += indent + strings.Join(strings.Fields(reason.String()), " ") + "\n"
	}
	return text
}

func (r *Report) whyBroken(contract Contract, clause Clause) reason {
	var gaps, cells []phrase
	for _, result := range r.Results {
		if result.Contract != contract.Name {
			continue
		}
		if slices.Contains(result.brokenUnder(""), clause.ID) {
			cells = append(cells, cellLink(result))
		}
		for _, failure := range result.Failures {
			if failure.Clause == clause.ID && failure.Gap != "" {
				gaps = union(gaps, []phrase{{failure.Gap, gapAnchor(failure.Gap)}})
			}
		}
	}
	why := reason{}.say(clause.Level + " ").list(contract.link(clause)).say(" is broken")
	if len(cells) > 0 {
		if why = why.say(" in ").list(cells[0]); len(cells) > 1 {
			why = why.say(" and " + plural(len(cells)-1, "more cell"))
		}
		if len(gaps) > 0 {
			why = why.say(", and")
		}
	}
	if len(gaps) > 1 {
		return why.say(" by known gaps ").list(gaps...)
	} else if len(gaps) == 1 {
		return why.say(" by known gap ").list(gaps...)
	}
	return why
}

// unproven gives the clauses that share a cause one line, as a partial run leaves most of them so.
func (r *Report) unproven(contract Contract, clauses []Clause) (all []reason) {
	var causes []reason
	links := map[string][]phrase{}
	for _, clause := range clauses {
		if clause.Verdict == Kept || clause.broken() {
			continue
		}
		cause := r.whyUnproven(contract, clause.ID)
		key := cause.String()
		if links[key] == nil {
			causes = append(causes, cause)
		}
		links[key] = append(links[key], contract.link(clause))
	}
	for _, cause := range causes {
		all = append(all, append(reason{}.say(must+" ").list(links[cause.String()]...).say(" not proven: "), cause...))
	}
	return all
}

// whyUnproven gives the cause that the user can do most about.
func (r *Report) whyUnproven(contract Contract, clause string) reason {
	var elsewhere bool
	first := map[Outcome]*Result{}
	for i, result := range r.Results {
		if result.Contract != contract.Name {
			continue
		}
		unmade := slices.ContainsFunc(result.Unmade, func(check Check) bool { return check.Clause == clause })
		switch {
		case !unmade && !slices.Contains(result.Clauses, clause):
		case r.inOtherShard(result):
			elsewhere = true
		case unmade && result.judged():
			return reason{cellLink(result)}.say(" stopped before the check")
		case first[result.Outcome] == nil:
			first[result.Outcome] = &r.Results[i]
		}
	}
	stopped := cmp.Or(first[Failed], first[KnownGap], first[GapClosed])
	switch cell := cmp.Or(first[Error], first[Unsupported]); {
	case len(first) == 0 && !elsewhere:
		return reason{}.say("named by no cell of this run")
	case cell != nil:
		return reason{cellLink(*cell)}.say(strings.TrimSuffix(fmt.Sprintf(" ended as %s: %s", cell.Outcome, firstLine(cell.Message)), ": "))
	case first[NotRun] != nil:
		return reason{}.say("cells were not run")
	case elsewhere:
		return reason{}.say("cells were left to other shards")
	case stopped != nil && !contract.recordsChecks():
		return reason{cellLink(*stopped)}.say(" did not pass, and the report does not say which checks it made")
	}
	return reason{}.say("no cell had anything to check")
}
