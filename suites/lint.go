package suites

import (
	"errors"
	"os"
	"slices"

	"github.com/fleetproof/fleetproof/framework"
	"github.com/fleetproof/fleetproof/matrix"
)

// Lint checks files of any kind, and folders that hold a contract, without a cluster, and reports all their faults.
// It needs neither the subject's programs nor its environment variables.
func Lint(paths []string) error {
	_, err := LintWithWarnings(paths)
	return err
}

// LintWithWarnings is Lint, and also returns what is probably a mistake though it would run.
func LintWithWarnings(paths []string) (warnings []string, err error) {
	isFolder := func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && info.IsDir()
	}
	folders := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !isFolder(path) })
	var named []string
	for _, path := range paths {
		// Any fault is reported below.
		file, _ := matrix.ReadFile(path)
		named = append(named, subjectFile{File: file}.outline().Contracts...)
	}
	contracts, err := loadContracts(bundledContracts, folders, named, everyContract)
	if err != nil {
		return nil, err
	}
	var faults []error
	for _, contract := range contracts[len(contracts)-len(folders):] {
		faults, warnings = append(faults, lintCells(contract.Scenarios, contracts)), append(warnings, framework.Warnings(contract)...)
	}
	var subjects []matrix.File
	for _, path := range slices.DeleteFunc(slices.Clone(paths), isFolder) {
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
		case kind == matrix.KindTopology:
			err = lintTopology(file)
		default:
			err = lintScenarios(file, contracts)
		}
		faults = append(faults, err)
	}
	for _, file := range subjects {
		subject, err := matrix.ParseSubject(file, definitions(contracts)...)
		if err == nil {
			warnings, err = append(warnings, subject.Warnings...), framework.LintSubject(subject, contracts)
		}
		faults = append(faults, err)
	}
	return warnings, errors.Join(faults...)
}

func lintTopology(file matrix.File) error {
	topology, err := matrix.ParseTopology(file)
	if err == nil {
		_, err = apiServerOf(topology)
	}
	return err
}

func lintScenarios(file matrix.File, contracts []*framework.Contract) error {
	scenarios, err := matrix.AddScenarios(file, definitions(contracts)...)
	return errors.Join(err, lintCells(scenarios, contracts))
}

func lintCells(scenarios []*matrix.Scenario, contracts []*framework.Contract) error {
	var faults []error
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
