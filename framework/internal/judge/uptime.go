package judge

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/check"
	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/matrix"
)

// staysUp is judged on the processes of a record: those from before teardown, or those from during it.
func staysUp(c *contract.Contract, inTeardown bool) check.Invariant {
	invariant := check.Invariant{Name: contract.StaysUp, Expected: "the subject neither exits nor logs a panic"}
	for _, role := range c.Roles {
		if role.StaysUp != "" {
			invariant.Clauses = append(invariant.Clauses, role.StaysUp)
		}
	}
	invariant.Judge = func(in check.Input, report func(check.Breach) bool) check.Coverage {
		for _, breach := range downtime(c, in.Record, inTeardown) {
			report(check.Breach{Breach: breach})
		}
		return check.Coverage{Exercised: true}
	}
	return invariant
}

func downtime(c *contract.Contract, cell *record.Cell, inTeardown bool) (breaches []history.Breach) {
	// A panic that names another cell's object is that cell's alone. Any other is every cell's.
	ofAnother := func(line string) bool { return slices.Contains(cell.Others, matrix.TokenOf("", line)) }
	for _, process := range cell.Processes {
		breach := history.Breach{Author: process.Name}
		for _, role := range cell.Actors[process.Name] {
			breach.Clause = cmp.Or(breach.Clause, c.Role(role).StaysUp)
		}
		switch panics := slices.DeleteFunc(slices.Clone(process.Panics), ofAnother); {
		case process.InTeardown != inTeardown:
			continue
		case process.Exit != "":
			breach.Seen = fmt.Sprintf("%s ended (%s). Its last output:\n%s", process.Name, process.Exit, process.Tail)
			if process.MachineFault != "" {
				breach.Clause, breach.Seen = "", fmt.Sprintf("this machine may be at fault (%s): %s", process.MachineFault, breach.Seen)
			}
		case len(panics) > 0:
			breach.Seen = fmt.Sprintf("%s logged %.700q", process.Name, panics[0])
		case process.Unknown != "":
			breach.Clause, breach.Seen = "", fmt.Sprintf("cannot tell whether %s stayed up: %s", process.Name, process.Unknown)
		default:
			continue
		}
		if process.Outage != "" && breach.Clause != "" {
			breach.Clause, breach.Seen = "", process.Outage+", and "+breach.Seen
		}
		breaches = append(breaches, breach)
	}
	return breaches
}
