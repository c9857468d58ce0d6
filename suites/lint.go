package suites

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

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
	named, needed := bundledFor(paths)
	contracts, err := Request{Matrices: folders}.contracts(bundledContracts, named, func(outline *matrix.Contract) bool { return needed[outline.Name] })
	if err != nil {
		return nil, err
	}
	var faults []error
	own := contracts[len(contracts)-len(folders):]
	for _, contract := range own {
		faults, warnings = append(faults, lintCells(contract.Scenarios, contracts), lintMoves(contract)), append(warnings, framework.Warnings(contract)...)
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
		found, err := lintSubject(subjectFile{File: file}, contracts[:len(contracts)-len(folders)], own)
		warnings, faults = append(warnings, found...), append(faults, err)
	}
	return warnings, errors.Join(faults...)
}

// bundledFor returns the bundled contracts that some files may name, and those whose scenarios, which take long to read, they may refer to.
func bundledFor(paths []string) (named []string, needed map[string]bool) {
	needed = map[string]bool{}
	for _, path := range paths {
		// The caller reports any fault.
		file, _ := matrix.ReadFile(path)
		kind, _ := file.Kind()
		listed := subjectFile{File: file}.outline().Contracts
		named = append(named, listed...)
		for _, bundled := range bundledContracts {
			if kind == matrix.KindScenario {
				named = append(named, bundled.name)
			} else if kind == matrix.KindSubject && bundled.existsFor(listed) {
				needed[bundled.name] = true
			}
		}
		var scenario struct{ ID string }
		for documents := yaml.NewDecoder(bytes.NewReader(file.Text)); kind == matrix.KindScenario && documents.Decode(&scenario) == nil; {
			contract, _, _ := strings.Cut(scenario.ID, "/")
			needed[contract] = true
		}
	}
	return named, needed
}

// lintSubject leaves out the bundled contracts that a run of this subject would not have, though another file needs them.
func lintSubject(file subjectFile, bundled, own []*framework.Contract) (warnings []string, err error) {
	listed := file.outline().Contracts
	contracts := slices.DeleteFunc(slices.Clone(bundled), func(contract *framework.Contract) bool {
		return slices.ContainsFunc(bundledContracts, func(b bundledContract) bool { return b.name == contract.Name && !b.existsFor(listed) })
	})
	contracts = append(contracts, own...)
	subject, err := file.parse(contracts)
	if err != nil {
		return nil, err
	}
	return subject.Warnings, framework.LintSubject(subject, contracts)
}

// lintMoves puts each of exploration's moves in a scenario, after those that name the faults which it may lift.
func lintMoves(contract *framework.Contract) error {
	for _, role := range contract.Roles {
		start, moves, err := contract.Moves(role.Name)
		if err != nil {
			return err
		} else if len(moves) == 0 {
			continue
		}
		const atOnce = 2000
		for some := range slices.Chunk(moves, atOnce) {
			named := slices.DeleteFunc(slices.Clone(moves), func(move matrix.Move) bool { return move.Fault == nil })
			draft := matrix.Draft{Name: "moves", Title: "Every move", Role: role.Name, Moves: slices.Concat(start, named, some)}
			file, cell, err := contract.Write(draft)
			if err == nil {
				err = framework.LintCell(contract, cell)
			}
			if err != nil {
				return inMoves(draft, file, contract.At("exploration", role.Name), err)
			}
		}
	}
	return nil
}

// inMoves gives the first fault in a scenario that was made of moves, at its move and not at a line that nobody can open.
func inMoves(draft matrix.Draft, file matrix.File, at matrix.Position, fault error) error {
	message, _, _ := strings.Cut(fault.Error(), "\n")
	var line int
	if _, err := fmt.Sscanf(message, file.Name+":%d:", &line); err == nil {
		_, message, _ = strings.Cut(message, ": ")
		lines := strings.SplitAfter(string(file.Text), "\n")
		_, steps, _ := strings.Cut(strings.Join(lines[:line], ""), "\nsteps:")
		if n := strings.Count(steps, "\n  - "); n > 0 && n <= len(draft.Moves) {
			return draft.Moves[n-1].Position.Errorf("%s, in the move %s", message, strings.Trim(lines[line-1], " -\n"))
		}
	}
	return at.Errorf("%s", message)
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
