package reports

import (
	"fmt"
	"slices"
)

const must, should = "MUST", "SHOULD"

// level is the clauses that bind equally.
type level struct {
	Name    string
	Clauses []Clause
}

func levels(clauses []Clause) []level {
	all := []level{{Name: must}, {Name: should}}
	for _, clause := range clauses {
		i := slices.IndexFunc(all, func(l level) bool { return l.Name == clause.Level })
		if i < 0 {
			i, all = len(all), append(all, level{Name: clause.Level})
		}
		all[i].Clauses = append(all[i].Clauses, clause)
	}
	return slices.DeleteFunc(all, func(l level) bool { return len(l.Clauses) == 0 })
}

// Counts keeps the clauses that are broken apart from those that are only not proven.
func (l level) Counts() string {
	count := map[Verdict]int{}
	for _, clause := range l.Clauses {
		count[clause.Verdict]++
	}
	text := fmt.Sprintf("%d passed, %d broken", count[Kept], count[Broken]+count[BrokenAsKnown])
	for _, verdict := range []Verdict{Incomplete, Untested} {
		if count[verdict] > 0 {
			text += fmt.Sprintf(", %d %s", count[verdict], verdict)
		}
	}
	return text
}

// levelOf is the level of the strongest of some clauses of a contract.
func (r *Report) levelOf(contract string, clauses []string) string {
	for _, c := range r.Contracts {
		if c.Name == contract && slices.ContainsFunc(c.Clauses, func(clause Clause) bool { return clause.Level == must && slices.Contains(clauses, clause.ID) }) {
			return must
		}
	}
	return should
}
