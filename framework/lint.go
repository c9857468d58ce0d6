package framework

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/fleetproof/fleetproof/matrix"
)

// LintCell reports what is wrong with a cell whatever the subject.
func LintCell(contract *Contract, cell *matrix.Cell) error {
	plan := newPlan(Options{Subject: Subject{Subject: &matrix.Subject{}}})
	_, err := plan.Case(contract, cell)
	return err
}

// LintSubject reports what is wrong with a subject on any machine, so it looks for no file and reads no environment variable.
func LintSubject(subject *matrix.Subject, contracts []*Contract) error {
	plan := newPlan(Options{Subject: Subject{Subject: subject}, Contracts: contracts})
	var cases []*Case
	for _, contract := range contracts {
		cases = append(cases, plan.outlines(contract)...)
	}
	for _, c := range cases {
		// A measurement has thousands of steps, and none that other cells lack.
		if c.isMeasurement() {
			continue
		}
		if err := c.complete(); err != nil {
			return err
		}
	}
	faults := []error{checkGaps(subject.KnownGaps, cases)}
	for _, gap := range subject.KnownGaps {
		if !slices.ContainsFunc(cases, func(c *Case) bool { return gap.Names(c.cell) }) {
			faults = append(faults, gap.Position.Errorf("gap %s names only cells of roles that the subject does not play", gap.ID))
		}
	}
	for _, contract := range contracts {
		if strings.HasPrefix(subject.CRDs, bundledPrefix) {
			_, err := plan.options.Subject.crdsFor(contract)
			if faults = append(faults, err); err != nil {
				break
			}
		}
	}
	for _, process := range subject.Processes {
		v := placeholders(plan.defaults, &process)
		v.getenv = func(name string) string { return name }
		for _, text := range slices.Concat(process.Command, slices.Sorted(maps.Values(process.Env)), []string{process.Readiness, process.Metrics}) {
			if _, err := v.expand(text); err != nil {
				faults = append(faults, process.Position.Errorf("process %s: %w", process.Name, err))
			}
		}
	}
	return errors.Join(faults...)
}
