package plan

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/framework/internal/subject"
	"github.com/fleetproof/fleetproof/matrix"
)

// LintCell reports what is wrong with a cell whatever the subject.
func LintCell(definition *contract.Contract, cell *matrix.Cell) error {
	p := newPlan(Options{Subject: subject.Subject{Subject: &matrix.Subject{}}})
	_, err := p.Case(definition, cell)
	schemas := p.schemas(definition)
	faults := []error{contract.CheckFields(definition, schemas)}
	for i := range definition.Mutants {
		faults = append(faults, contract.CheckMutant(definition, &definition.Mutants[i], schemas))
	}
	return cmp.Or(errors.Join(faults...), err)
}

// LintSubject reports what is wrong with a subject on any machine, so it looks for no file and reads no environment variable.
func LintSubject(file *matrix.Subject, contracts []*contract.Contract) error {
	p := newPlan(Options{Subject: subject.Subject{Subject: file}, Contracts: contracts})
	var cases []*Case
	for _, definition := range contracts {
		cases = append(cases, p.outlines(definition)...)
	}
	for _, c := range cases {
		// A measurement has thousands of steps, and none that other cells lack.
		if c.IsMeasurement() {
			continue
		}
		if err := c.complete(); err != nil {
			return err
		}
	}
	errs := []error{checkGaps(file.KnownGaps, cases)}
	for _, gap := range file.KnownGaps {
		if !slices.ContainsFunc(cases, func(c *Case) bool { return gap.Names(c.Cell) }) {
			errs = append(errs, gap.Position.Errorf("gap %s names only cells of roles that the subject does not play", gap.ID))
		}
	}
	for _, definition := range contracts {
		if strings.HasPrefix(file.CRDs, subject.BundledPrefix) {
			_, err := subject.CRDsFor(p.Subject, definition)
			if errs = append(errs, err); err != nil {
				break
			}
		}
	}
	for _, process := range file.Processes {
		v := subject.Placeholders(p.defaults, &process)
		v.Getenv = func(name string) string { return name }
		for _, text := range slices.Concat(process.Command, subject.PreviousCommand(&process), slices.Sorted(maps.Values(process.Env)), []string{process.Readiness, process.Metrics}) {
			if _, err := v.Expand(text); err != nil {
				errs = append(errs, process.Position.Errorf("process %s: %w", process.Name, err))
			}
		}
	}
	return errors.Join(errs...)
}
