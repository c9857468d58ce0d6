package suites

import (
	"errors"
	"slices"

	"github.com/fleetproof/fleetproof/framework"
	"github.com/fleetproof/fleetproof/matrix"
)

// Lint checks subject and scenario files without a cluster, and reports all their faults.
// It needs neither the subject's programs nor its environment variables.
func Lint(paths []string) error {
	contracts, err := Contracts()
	if err != nil {
		return err
	}
	var faults []error
	var subjects []matrix.File
	for _, path := range paths {
		file, err := matrix.ReadFile(path)
		var kind string
		if err == nil {
			kind, err = file.Kind()
		}
		switch {
		case err != nil:
		case kind == matrix.KindSubject:
			// A gap may name a scenario of a later file.
			subjects = append(subjects, file)
		case kind == matrix.KindContract:
			_, err = matrix.ParseContract(file)
		default:
			err = lintScenarios(file, contracts)
		}
		faults = append(faults, err)
	}
	for _, file := range subjects {
		subject, err := matrix.ParseSubject(file, definitions(contracts)...)
		if err == nil {
			err = framework.LintSubject(subject, contracts)
		}
		faults = append(faults, err)
	}
	return errors.Join(faults...)
}

func lintScenarios(file matrix.File, contracts []*framework.Contract) error {
	scenarios, err := matrix.AddScenarios(file, definitions(contracts)...)
	faults := []error{err}
	for _, scenario := range scenarios {
		contract := contracts[slices.Index(definitions(contracts), scenario.Cells[0].Contract)]
		for _, cell := range scenario.Cells {
			// One cell's faults are enough: its siblings usually repeat them.
			if err := framework.LintCell(contract, cell); err != nil {
				faults = append(faults, err)
				break
			}
		}
	}
	return errors.Join(faults...)
}
